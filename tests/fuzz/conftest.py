import resource

import psutil
import pytest


@pytest.fixture
def cap_memory(tmp_path, monkeypatch, params):
    """From its call to the test's end, the process may take only so many more bytes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OHDA_WORKERS", "1")
    monkeypatch.setattr("ohda.params.load.project_or_shipped_params", lambda: params)
    before = resource.getrlimit(resource.RLIMIT_AS)
    yield lambda more: resource.setrlimit(
        resource.RLIMIT_AS, (psutil.Process().memory_info().vms + more, before[1])
    )
    resource.setrlimit(resource.RLIMIT_AS, before)
