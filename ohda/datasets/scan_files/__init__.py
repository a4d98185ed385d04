"""Reading one scan from a file, in any usual format."""

from ohda.datasets.scan_files.ply import ply_vertices
from ohda.datasets.scan_files.reading import finite_rows, read_scan

__all__ = ["finite_rows", "ply_vertices", "read_scan"]
