"""A 3D furniture detector for real indoor scans, trained without labelling any."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ohda.datasets.scan_files import read_scan
    from ohda.detector.detector import Detector
    from ohda.evaluation.average_precision import score
    from ohda.geometry.boxes import Boxes
    from ohda.geometry.framing.find import find_frame
    from ohda.runtime.errors import OhdaError

__all__ = ["Boxes", "Detector", "OhdaError", "find_frame", "read_scan", "score"]

# Imported on first use, so that `ohda --help` and the data stages never wait for torch.
_HOMES = {
    "Boxes": "geometry.boxes",
    "Detector": "detector.detector",
    "OhdaError": "runtime.errors",
    "find_frame": "geometry.framing.find",
    "read_scan": "datasets.scan_files",
    "score": "evaluation.average_precision",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'ohda' has no attribute {name!r}")
    return getattr(import_module(f"ohda.{_HOMES[name]}"), name)
