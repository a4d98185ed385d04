"""A picture in Open3D's viewer."""

import os
import sys

import numpy as np

from ohda.report.palette import class_colour
from ohda.report.picture import EDGES, EYE, Picture
from ohda.runtime.errors import OhdaError
from ohda.runtime.lazy_open3d import import_open3d


def show_window(title: str, picture: Picture) -> None:
    """Returns when the user closes it. Raises OhdaError where no window opens."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise OhdaError("There is no display.")
    open3d = import_open3d("A window")
    vectors, viewer = open3d.utility.Vector3dVector, open3d.visualization.Visualizer()
    with open3d.utility.VerbosityContextManager(open3d.utility.VerbosityLevel.Error):
        if not viewer.create_window(title, width=1280, height=860):
            raise OhdaError("Open3D cannot open a window on this display.")
    picture = picture.see_through()
    cloud = open3d.geometry.PointCloud(vectors(picture.points))
    cloud.colors = vectors(picture.colours())
    viewer.add_geometry(cloud)
    if len(boxes := picture.boxes):
        pairs = (EDGES + 8 * np.arange(len(boxes))[:, None, None]).reshape(-1, 2).astype(np.int32)
        lines = open3d.geometry.LineSet(
            vectors(boxes.corners().reshape(-1, 3)), open3d.utility.Vector2iVector(pairs)
        )
        lines.colors = vectors(
            np.repeat([class_colour(name) for name in boxes.label], len(EDGES), axis=0) / 300
        )
        viewer.add_geometry(lines)
    viewer.get_render_option().point_size = 3
    camera = viewer.get_view_control()
    camera.set_front(EYE)
    camera.set_up([0, 0, 1])
    viewer.run()
    viewer.destroy_window()
