"""The sizes past which input is refused before it takes memory. docs/formats.md states them."""

from pathlib import Path

from ohda.runtime.errors import OhdaError

MAX_SCAN_BYTES = 8 * 2**30
"""Some 300 million points with colours and normals, as binary PLY. A room needs under a million."""
MAX_FILE_BYTES = 2**30
"""Of any other file, packed or unpacked."""
MAX_DEPTH_PIXELS = 2**24
MAX_LABELS = 2000
"""In a scene that is trained on or scored by the pipeline. Every scene of a batch is padded to the most."""
MAX_BOX_PAIRS = 2 * 10**8
"""Of a predicted and a labelled box, in one class of one scene."""


def refuse_large(path: Path, limit: int = MAX_FILE_BYTES) -> None:
    if path.stat().st_size > limit:
        raise OhdaError(f"{path} is over the limit of {limit // 2**30} GiB. Thin it, or split it.")


def refuse_unpacking(size: int) -> None:
    """For parsers, whose caller names the file."""
    if size > MAX_FILE_BYTES:
        raise ValueError(f"it unpacks to over the limit of {MAX_FILE_BYTES // 2**30} GiB")
