"""A dataset's files can neither name a file outside its folder nor run code."""

import json
import os
import pickle
import shutil

import numpy as np
import pytest
from scipy.io import savemat

from ohda.datasets.layouts import layouts_of, recognise
from ohda.datasets.pickles import load_pickle
from ohda.runtime.errors import OhdaError
from tests.datasets import test_front3d as front3d
from tests.datasets import test_scannet as scannet
from tests.datasets import test_sunrgbd as sunrgbd
from tests.datasets.test_front3d import root  # noqa: F401


def contents(dataset, path):
    layout, folder = recognise(dataset, layouts_of(dataset), path)
    return layout.contents(folder)


def test_a_folder_gives_only_the_files_that_it_listed(tmp_path):
    (tmp_path / "data").mkdir()
    scannet.write_votenet(tmp_path / "data")
    (outside := tmp_path / "outside").write_text("private")
    for name in ("../outside", "../../outside", str(outside)):
        with pytest.raises(OhdaError, match="is missing"):
            contents("scannet", tmp_path / "data").folder.read(name)


def test_sunrgbd_metadata_that_names_an_image_outside(tmp_path):
    sunrgbd.write_official(data := tmp_path / "data")
    sunrgbd.write_floor_image(tmp_path / "outside/depth/0001.png")
    records = [sunrgbd.metadata_record(name, []) for name in ("kv2/kinect2data/first", "../../outside")]
    savemat(data / "SUNRGBDtoolbox/Metadata/SUNRGBDMeta.mat", {"SUNRGBDMeta": sunrgbd.struct(records)})
    assert contents("sunrgbd", data).items == ["000001"]


@pytest.mark.usefixtures("root")
def test_a_house_that_places_a_model_outside(tmp_path, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    shutil.copy(next(tmp_path.rglob("raw_model.obj")), outside)
    front3d.write_house(tmp_path, Room=[front3d.floor(), front3d.piece("bed")])
    for file in tmp_path.rglob("*.json"):
        file.write_text(file.read_text().replace('"bed"', json.dumps(str(outside))))
    with pytest.raises(OhdaError, match=r"that no 3D-FUTURE-model\* folder holds"):
        contents("front3d", tmp_path).check("house")


class Call:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.parametrize(
    ("dataset", "write", "pattern"),
    [
        ("scannet", scannet.write_new_infos, "*.pkl"),
        ("scannet", scannet.write_votenet, "*_bbox.npy"),
        ("sunrgbd", sunrgbd.write_mmdet3d, "*.pkl"),
        ("sunrgbd", sunrgbd.write_votenet, "*.npz"),
    ],
)
def test_a_pickle_in_a_dataset_runs_nothing(tmp_path, dataset, write, pattern):
    write(tmp_path)
    path, trap = next(tmp_path.rglob(pattern)), Call(os.mkdir, str(tmp_path / "ran"))
    if path.suffix == ".pkl":
        path.write_bytes(pickle.dumps(trap))
    elif path.suffix == ".npy":
        np.save(path, np.array([trap]))
    else:
        np.savez(path, pc=np.array([trap]))
    with pytest.raises(OhdaError, match=path.name):
        found = contents(dataset, tmp_path)
        found.check(found.items[0])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("value", [np.array([None]), Call(np.ndarray, (1,), "O"), np.zeros(1, "O,f4")])
def test_a_pickle_cannot_make_an_array_of_pointers(value):
    with pytest.raises((pickle.UnpicklingError, TypeError)):
        load_pickle(pickle.dumps(value))


@pytest.mark.parametrize("state", [(3, "<", None, None, None, -1, -1, 63), (3, "<", None, -1, -1, 0)])
def test_a_pickle_cannot_give_a_dtype_its_inner_state(state):
    class Spoilt:
        def __reduce__(self):
            return np.dtype, ("f8", False, True), state

    class Array:
        def __reduce__(self):
            return *np.ones(2).__reduce__()[:2], (1, (2,), Spoilt(), False, np.ones(2).tobytes())

    array = load_pickle(pickle.dumps(Array()))
    assert array.tolist() == [1, 1] and not array.dtype.hasobject


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_plain_arrays_come_back(protocol):
    values = [np.eye(2, dtype=">f4"), np.array(["bed"]), np.zeros((0, 6)), np.int64(3), np.array([True])]
    np.testing.assert_equal(load_pickle(pickle.dumps(values, protocol)), values)
