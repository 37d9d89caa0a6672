"""`scanpy.pp.pca` on loadstone's core, and the projection of new cells. Neither needs scanpy."""

from loadstone.scanpy._pca import pca
from loadstone.scanpy._project import project

__all__ = ["pca", "project"]
