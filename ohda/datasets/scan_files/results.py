"""Telling what `ohda detect` wrote from users' files. It may replace the one, and reads only the other."""

import re
from pathlib import Path

SIGNATURE = "boxes by ohda detect"  # in meshes
CSV_HEADER = "scene,label,score,x,y,z,length,width,height,yaw,up_x,up_y,up_z"
_JSON_START = r'^\{"scenes": \[\{"id": .*"(score|up)": '
_HEAD_BYTES = 4096


def is_result(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(re.search(f"{SIGNATURE}|{CSV_HEADER}|{_JSON_START}".encode(), file.read(_HEAD_BYTES)))
    except OSError:
        return False  # whoever reads it next names the cause
