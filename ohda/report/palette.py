"""A class has the same colour in every picture and chart."""

import colorsys
import zlib

Colour = tuple[int, int, int]

INK: Colour = (31, 41, 55)
SURFACE: Colour = (231, 229, 224)  # of whatever lies in no box
_CLASSES: dict[str, Colour] = {
    "bed": (222, 77, 134),
    "bookshelf": (146, 94, 52),
    "cabinet": (47, 123, 222),
    "chair": (240, 130, 30),
    "desk": (13, 148, 136),
    "door": (214, 56, 48),
    "nightstand": (204, 168, 0),
    "sofa": (136, 92, 214),
    "table": (84, 168, 58),
    "window": (38, 180, 226),
}


def class_colour(name: str) -> Colour:
    hue = zlib.crc32(name.encode(errors="replace")) % 360 / 360
    red, green, blue = (round(255 * part) for part in colorsys.hsv_to_rgb(hue, 0.75, 0.75))
    return _CLASSES.get(name, (red, green, blue))


def css(colour: Colour) -> str:
    return "#{:02x}{:02x}{:02x}".format(*colour)
