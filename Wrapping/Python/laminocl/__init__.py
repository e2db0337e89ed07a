"""Laminography reconstruction and ITK image filters on OpenCL. docs/python.md is the manual."""

from . import _core, corrections, filters
from ._arrays import DeviceArray, Image, to_device
from ._jobs import align, correct, devices, info, read_record, reconstruct, simulate, stitch, sweep, tune
from ._projector import Projector, project

__version__: str = _core.version
__all__ = [
    "DeviceArray",
    "Image",
    "Projector",
    "align",
    "correct",
    "corrections",
    "devices",
    "filters",
    "info",
    "project",
    "read_record",
    "reconstruct",
    "simulate",
    "stitch",
    "sweep",
    "to_device",
    "tune",
]
