"""Remakes rooms.png: three generated rooms with their own labels, which are not detections."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from ohda.datasets.generated import GeneratedRooms
from ohda.params.load import SHIPPED_PARAMS, load_params
from ohda.report.palette import INK, class_colour
from ohda.report.picture import Picture
from ohda.report.raster import draw_image

ROOMS = ("train_room00034", "train_room00050", "train_room00067")
WIDTH, HEIGHT, KEY_HEIGHT = 640, 490, 56


def main() -> None:
    params = load_params(SHIPPED_PARAMS)
    settings = params.source.model_copy(update={"style": "lived_in", "density": 6000})
    rooms = GeneratedRooms(settings, params.classes, data_seed=0)
    sheet = Image.new("RGB", (WIDTH * len(ROOMS), HEIGHT + KEY_HEIGHT), "white")
    for number, id in enumerate(ROOMS):
        (room,) = rooms.read(id).scenes
        picture = Picture.of(room.points, len(room.points)).with_boxes(room.boxes)
        sheet.paste(draw_image(picture, (WIDTH, HEIGHT), captions=False), (number * WIDTH, 0))
    draw_key(sheet, sorted(params.classes))
    sheet.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(
        Path(__file__).with_name("rooms.png"), optimize=True
    )


def draw_key(sheet: Image.Image, classes: list[str]) -> None:
    draw, font, middle = ImageDraw.Draw(sheet), ImageFont.load_default(26), HEIGHT + KEY_HEIGHT // 2
    widths = [font.getlength(name) + 68 for name in classes]
    left = (sheet.width - sum(widths) + 38) / 2
    for name, width in zip(classes, widths, strict=True):
        draw.rounded_rectangle((left, middle - 10, left + 20, middle + 10), 5, class_colour(name))
        draw.text((left + 30, middle), name, INK, font, "lm")
        left += width


if __name__ == "__main__":
    main()
