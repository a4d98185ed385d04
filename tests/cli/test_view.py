import json
import os
import re
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab
from scipy.spatial.transform import Rotation

from ohda.geometry.boxes import Boxes
from ohda.geometry.boxes_json import detection_record, write_boxes
from ohda.geometry.frame import Frame
from ohda.report.palette import class_colour


@pytest.fixture(autouse=True)
def room(tmp_path, monkeypatch, scans):
    """Saved as room.npy and boxes.json, in a working folder with no display."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "platform", "linux")
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    np.save("room.npy", scans[0].points)
    write_boxes(tmp_path / "boxes.json", {"other": scans[1].boxes, "room": scans[0].boxes})
    return scans[0]


def pixels(name):
    return np.asarray(Image.open(name)).astype(int)


def shows(image, label, shade=1.0):
    return (np.abs(image - shade * np.array(class_colour(label))).max(axis=2) < 4).sum() > 100


def test_an_image_shows_the_scans_own_boxes(ohda_command, room):
    assert ohda_command("view", "room.npy", "boxes.json", "--out", "with.PNG")[0] == 0
    assert ohda_command("view", "room.npy", "--out", "without.png")[0] == 0
    assert all(shows(pixels("with.PNG"), label, 0.9) for label in room.boxes.label)
    assert np.ptp(pixels("without.png"), axis=2).max() < 20 and np.mean(pixels("without.png") < 240) > 0.1


def test_a_tilted_survey_in_millimetres_gives_the_same_image(ohda_command, room, tmp_path):
    turn, shift = Rotation.from_euler("xz", [-70, 30], degrees=True), np.array([5e8, 4e9, 3e5])
    np.save("moved.npy", turn.apply(room.points.astype(float)) * 1000 + shift)
    boxes = Frame(turn.as_matrix().T, shift, 0.001).boxes_out(room.boxes)
    (tmp_path / "moved.json").write_text(json.dumps({"scenes": [detection_record("moved", boxes)]}))
    assert "millimetres" in ohda_command("view", "moved.npy", "moved.json", "--out", "moved.png")[2]
    ohda_command("view", "room.npy", "boxes.json", "--out", "room.png")
    assert np.mean(np.abs(pixels("moved.png") - pixels("room.png")) > 60) < 0.02


def test_with_no_display_it_writes_a_page(ohda_command, room, tmp_path):
    write_boxes(
        tmp_path / "one.json", {"scan": Boxes.of(room.boxes.array[:2], ["<bed>", "weak"], [0.8, 0.2])}
    )
    status, out, error = ohda_command("view", "room.npy", "one.json")
    assert (status, out) == (0, "")
    assert all(part in error for part in ("no display", "room.view.html", "only the scene 'scan'", "0.5: 1."))
    assert re.findall(r"</i>(\S+) <small>", (tmp_path / "room.view.html").read_text()) == ["&lt;bed&gt;"]


@pytest.mark.parametrize("count", [1, 2, 50, 5000])
def test_a_scan_with_no_clear_frame_is_still_drawn(ohda_command, count):
    np.save("blob.npy", np.random.default_rng(0).normal(size=(count, 3)) * 700)
    for name in ("blob.png", "blob.html"):
        status, _, error = ohda_command("view", "blob.npy", "--out", name)
        assert status == 0 and "unlevelled" in error
    assert pixels("blob.png").min() < 240


def test_boxes_that_lean_in_the_scan_are_not_stood_upright(ohda_command, room):
    np.save("room.npy", Rotation.from_euler("x", 20, degrees=True).apply(room.points))
    assert "do not stand upright" in ohda_command("view", "room.npy", "boxes.json", "--out", "room.png")[2]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("gone.ply", "gone.ply does not exist"),
        ("room.npy gone.json", "gone.json"),
        ("room.npy room.npy", "not valid JSON"),
        ("third.npy boxes.json", "no scene 'third', only ['other', 'room']"),
        ("room.npy far.json", "far.json: no box lies in the scan"),
        ("room.npy --out room.npy", ".png or .html"),
        ("room.npy --up sideways", "not an up axis"),
    ],
)
def test_bad_input(ohda_command, room, tmp_path, arguments, complaint):
    write_boxes(tmp_path / "far.json", {"room": Boxes.of(room.boxes.array * 1000, room.boxes.label)})
    before = set(tmp_path.iterdir())
    status, _, error = ohda_command("view", *arguments.split())
    assert status == 1 and complaint in error and set(tmp_path.iterdir()) == before


@pytest.mark.slow
@pytest.mark.skipif(not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool")
def test_on_a_display_a_window_opens_until_it_is_closed(room, tmp_path, request):
    def started(*command, **options):
        process = subprocess.Popen(command, **options)
        request.addfinalizer(process.terminate)
        return process

    server = started("Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", stdout=subprocess.PIPE)
    display = f":{int(server.stdout.readline())}"
    environment = os.environ | {"DISPLAY": display}
    viewer = started(sys.executable, "-m", "ohda", "view", "room.npy", "boxes.json", env=environment)
    for _ in range(240):
        time.sleep(0.5)
        screen = np.asarray(ImageGrab.grab(xdisplay=display)).astype(int)
        if (seen := shows(screen, room.boxes.label[0], 0.85)) or viewer.poll() is not None:
            break
    assert seen
    subprocess.run(["xdotool", "mousemove", "600", "400", "key", "q"], env=environment, check=True)
    assert viewer.wait(60) == 0 and not list(tmp_path.glob("*.html"))
