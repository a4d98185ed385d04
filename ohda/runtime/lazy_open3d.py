"""Open3D links system libraries that a bare server lacks, so it is imported only on use."""

from typing import Any

from ohda.runtime.errors import OhdaError

DEBIAN_PACKAGES = "libegl1 libgl1 libidn2-0 libudev1 libusb-1.0-0 libx11-6"


def import_open3d(purpose: str) -> Any:
    try:
        import open3d
    except (ImportError, OSError) as error:
        raise OhdaError(
            f"{purpose} needs Open3D, which does not load ({error}). "
            f"On Debian or Ubuntu, run: sudo apt-get install {DEBIAN_PACKAGES}"
        ) from error
    return open3d
