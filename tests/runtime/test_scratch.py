import os

import pytest

from ohda.runtime import scratch
from ohda.runtime.kernel_cache import borrow_kernels, drop_stale_kernels


@pytest.fixture(autouse=True)
def checkout(tmp_path, monkeypatch):
    monkeypatch.setenv("DVC_ROOT", str(tmp_path))
    monkeypatch.setattr(scratch, "_held", [])


def end_run(number):
    scratch._held[number].release()


def test_runs_spread_over_the_gpus_and_take_the_place_of_one_that_ended():
    gpus = ["gpu-a-1", "gpu-b-2", "gpu-c-3"]
    assert [scratch.claim_least_used(gpus) for _ in range(4)] == [0, 1, 2, 0]
    end_run(2)
    assert scratch.claim_least_used(gpus) == 2


def test_a_run_gets_the_folder_of_a_dead_one_and_never_of_a_living_one():
    first, second = scratch.claim_folder("adapt"), scratch.claim_folder("adapt")
    end_run(0)
    assert scratch.claim_folder("adapt") == first != second


def test_only_folders_that_are_old_and_unclaimed_are_removed():
    old, in_use, recent = map(scratch.claim_folder, ("old", "in_use", "recent"))
    for folder in (old, in_use):
        os.utime(folder, (0, 0))
    end_run(0), end_run(2)
    scratch.claim_folder("new")
    assert [folder.exists() for folder in (old, in_use, recent)] == [False, True, True]


def project(root, grid="", compiled=False):
    sources = {"ball.py": "from ohda.kernels import cells", "cells.py": "from ohda.kernels.grid import cell"}
    sources |= {"grid.py": grid, "nms.py": ""}
    kernels = {
        f"__pycache__/{name}.f-1.py311.{end}": "" for name in ("ball", "nms") for end in ("nbi", "1.nbc")
    }
    (root / "ohda/kernels/__pycache__").mkdir(parents=True)
    for name, text in (sources | kernels if compiled else sources).items():
        (root / "ohda/kernels" / name).write_text(text)
    return root


def cached(root, ending="nbi"):
    return sorted(file.name.partition(".")[0] for file in root.rglob(f"*.{ending}"))


def test_a_kernel_is_compiled_again_after_an_edit_to_what_it_imports(tmp_path):
    drop_stale_kernels(project(tmp_path, compiled=True))
    assert cached(tmp_path) == ["ball", "nms"]
    os.utime(tmp_path / "ohda/kernels/grid.py", (2**32, 2**32))
    drop_stale_kernels(tmp_path)
    assert cached(tmp_path) == ["nms"]


def test_so_is_one_that_was_compiled_after_the_edit_from_text_read_before_it(tmp_path):
    os.utime(project(tmp_path, compiled=True) / "ohda/kernels/grid.py", (2000, 2000))
    for name in ("ball", "cells", "nms"):
        os.utime(tmp_path / f"ohda/kernels/{name}.py", (0, 0))
    drop_stale_kernels(tmp_path, read_at=3000)
    assert cached(tmp_path) == ["ball", "nms"]
    drop_stale_kernels(tmp_path, read_at=1000)
    assert cached(tmp_path) == ["nms"]


def test_an_experiment_borrows_only_kernels_of_the_same_source(tmp_path):
    main = project(tmp_path / "main", compiled=True)
    for name, grid, expected in (("same", "", ["ball", "nms"]), ("edited", "# other", ["nms"])):
        borrow_kernels(project(tmp_path / name, grid), main)
        assert cached(tmp_path / name) == cached(tmp_path / name, "nbc") == expected
