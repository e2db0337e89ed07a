"""The subcommands as functions. A scan or a volume is a path, an array, a dataset or an image."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import DeviceArray, deliver, name_device, take_pixels
from ._geometry import Array
from ._loans import FLOAT, Receiver
from ._options import Arguments, document
from ._progress import Progress

Report: TypeAlias = dict[str, Any]
FileName: TypeAlias = str | os.PathLike[str]
Device: TypeAlias = str | int | None


def run(
    name: str, arguments: Arguments, device: Device = None, quiet: bool = False, hooks: tuple[Any, Any] = (None, None)
) -> Report:
    with Progress(name, quiet) as progress:
        report: Report = json.loads(getattr(_core, name)(arguments.texts, name_device(device), progress, *hooks))
    for warning in report.get("warnings", []):
        warnings.warn(warning, stacklevel=count_own_frames())
    return report


def count_own_frames() -> int:
    """So that a warning names the caller's line."""
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


def make_volume(
    name: str,
    keywords: dict[str, Any],
    like: Any,
    out: Any,
    device: Device,
    quiet: bool,
    hooks: tuple[Any, Any] = (None, None),
) -> Any:
    if keywords.get("output") is not None:
        if out is not None:
            raise TypeError("Give only one of `out` and `output`.")
        return {**run(name, Arguments(name, keywords), device, quiet, hooks), "output": Path(keywords["output"])}
    if keywords.get("resume"):
        raise ValueError("`resume` needs an `output`.")
    receiver = Receiver(out, [])
    loan = _core.lend_volume(receiver.allocate)
    arguments = Arguments(name, {**keywords, "output": loan.name})
    receiver.inputs = arguments.arrays
    report = run(name, arguments, device, quiet, hooks)
    return deliver(receiver.voxels, receiver.place, out, like, report=report)


@document("reconstruct")
def reconstruct(
    scan: Any,
    *,
    output: FileName | None = None,
    out: Any = None,
    prior: Callable[[Array], Any] | None = None,
    callback: Callable[[int, float, DeviceArray], bool | None] | None = None,
    device: Device = None,
    quiet: bool = False,
    **options: Any,
) -> Any:
    """Reconstructs a scan, whose axes are (view, row, column).

    It gives an Image, or an image of the scan's kind, or `out` after filling it. With `output` it writes that file in
    bounded memory, and gives the report.

    An iterative `algorithm` calls `prior(volume)` at the end of each iteration, and goes on from the array that it
    gives. It then calls `callback(iteration, residual, volume)`, which may return True to stop.
    """

    def apply_prior(buffer: _core.Buffer, shape: tuple[int, ...]) -> Array:
        assert prior is not None
        better = take_pixels(prior(np.asarray(DeviceArray(buffer, shape, FLOAT))), FLOAT)[0]
        if better.shape != shape:
            raise ValueError(f"`prior` gave the shape {better.shape}, but the volume has {shape}.")
        return better

    def goes_on(buffer: _core.Buffer, shape: tuple[int, ...], iteration: int, residual: float) -> bool:
        assert callback is not None
        answer = callback(iteration, residual, DeviceArray(buffer, shape, FLOAT))
        return not (isinstance(answer, bool | np.bool_) and answer)

    for name, hook in [("prior", prior), ("callback", callback)]:
        if hook is not None and not callable(hook):
            raise TypeError(f"`{name}` must be a function.")
    hooks = (None if prior is None else apply_prior, None if callback is None else goes_on)
    return make_volume("reconstruct", {"scan": scan, "output": output, **options}, scan, out, device, quiet, hooks)


@document("sweep")
def sweep(
    scan: Any,
    *,
    output: FileName | None = None,
    out: Any = None,
    device: Device = None,
    quiet: bool = False,
    **options: Any,
) -> Any:
    """Reconstructs one slice for each value of a parameter. The report has the `sharpness` of each."""
    return make_volume("sweep", {"scan": scan, "output": output, **options}, scan, out, device, quiet)


@document("correct")
def correct(
    scan: Any,
    *,
    output: FileName | None = None,
    out: Any = None,
    device: Device = None,
    quiet: bool = False,
    **options: Any,
) -> Any:
    """Gives a scan's line integrals, after the same corrections as `reconstruct` makes."""
    return make_volume("correct", {"scan": scan, "output": output, **options}, scan, out, device, quiet)


@document("stitch")
def stitch(
    volumes: Sequence[Any], *, output: FileName | None = None, out: Any = None, quiet: bool = False, **options: Any
) -> Any:
    """Joins the volumes of a tiled scan. The report has their `positions`, as rows of x, y and z."""
    like = volumes[0] if len(volumes) else None
    return make_volume("stitch", {"volumes": volumes, "output": output, **options}, like, out, None, quiet)


@document("align")
def align(scan: Any, *, device: Device = None, quiet: bool = False, **options: Any) -> Report:
    """Finds the centre, tilt and roll, starting from the given ones. With `motion` the result has the `shifts` too."""
    report = run("align", Arguments("align", {"scan": scan, **options}), device, quiet)
    return {**report, "shifts": np.array(report["shifts"])} if "shifts" in report else report


@document("simulate")
def simulate(output: FileName, *, quiet: bool = False, **options: Any) -> Path:
    """Writes a scan of analytic shapes, over a full turn."""
    run("simulate", Arguments("simulate", {"output": output, **options}), None, quiet)
    return Path(output)


@document("info")
def info(scan: Any, **options: Any) -> Report:
    """Says what a scan holds, and what is suspicious."""
    return run("info", Arguments("info", {"scan": scan, **options}))


def read_record(volume: FileName) -> str:
    """Gives the options that a volume's file was made with, as TOML."""
    return _core.read_record(os.fspath(volume))


def devices(*, device: Device = None, check: bool = False) -> list[Report]:
    """Lists the OpenCL devices. With `check`, the chosen one also says which families of kernels have `passed`."""
    listed: list[Report] = json.loads(_core.list_devices(name_device(device), check))
    return listed


def tune(*, device: Device = None, reset: bool = False) -> dict[str, float]:
    """Finds and stores the fastest work-group shapes, for later processes. It gives each kernel's speed-up."""
    return _core.tune(name_device(device), reset)
