"""The image filters, each with the options of `lamino filter`.

They take an array, an image, a DeviceArray, or a path together with `output`. The result has the input's kind, pixel
type and geometry. Radii and sigmas are in numpy's order.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._arrays import DeviceArray, choose_target, choose_type, deliver, name_device, take_pixels
from ._jobs import Device, FileName
from ._options import Arguments, document, format_value, is_path
from ._progress import Progress


def _apply(
    name: str,
    make: Callable[[Any], _core.Filter],
    image: Any,
    out: Any,
    dtype: DTypeLike | None,
    spacing: Sequence[float] | None,
    device: Device,
    quiet: bool,
) -> Any:
    is_on_device = isinstance(image, DeviceArray)
    pixels, place, axes = (image, image._place, image.ndim) if is_on_device else take_pixels(image)
    if spacing is not None:
        if len(spacing) != axes:
            raise ValueError(f"`spacing` has {len(spacing)} values, but the image has {axes} axes.")
        place = place._replace(spacing=(*map(float, spacing[::-1]), 1.0, 1.0)[:3])
    own, shape = pixels.dtype, pixels.shape
    operation = make(
        (shape[:axes][::-1], (own.itemsize, own.kind), shape[axes] if len(shape) > axes else 1, place.spacing)
    )
    # The record is of the unfiltered volume.
    place, result_type = place._replace(record="") if place.record else place, own if dtype is None else np.dtype(dtype)
    if is_on_device:
        result = DeviceArray(operation.run_on_device(image._buffer), shape, result_type, place)
        return result if out is None else result.numpy(out)
    target = choose_target(out, shape, result_type, pixels)
    with Progress(name, quiet) as progress:
        operation.run_on_host(pixels, target, name_device(device), progress)
    return deliver(target, place, out, image, axes)


def _bind(name: str) -> Callable[..., Any]:
    def run(
        image: Any,
        *,
        out: Any = None,
        output: FileName | None = None,
        overwrite: bool = False,
        spacing: Sequence[float] | None = None,
        device: Device = None,
        quiet: bool = False,
        **options: Any,
    ) -> Any:
        texts = Arguments(name, options).texts
        if output is None and not is_path(image):
            return _apply(
                name, lambda layout: _core.Filter(name, texts, layout), image, out, None, spacing, device, quiet
            )
        if output is None or not is_path(image) or out is not None or spacing is not None:
            raise TypeError("A file is filtered into the file `output`, and takes neither `out` nor `spacing`.")
        with Progress(name, quiet) as progress:
            _core.filter_file(
                name,
                texts,
                format_value("image", image),
                format_value("output", output),
                overwrite,
                name_device(device),
                progress,
            )
        return {"output": Path(output)}

    run.__name__ = run.__qualname__ = name
    run.__doc__ = f"{_core.list_filters()[name]}\n\n`spacing` replaces the image's own, which is 1 for a plain array."
    return document(name)(run)


convolve = _bind("convolve")
gaussian = _bind("gaussian")
median = _bind("median")


def kernel(
    image: Any,
    source: str,
    name: str,
    *arguments: Any,
    radius: int | Sequence[int] = 1,
    dtype: DTypeLike | None = None,
    out: Any = None,
    device: Device = None,
    quiet: bool = False,
) -> Any:
    """Runs the kernel `name` of the OpenCL C text `source` for each pixel, as docs/own-kernel.md describes.

    Its further `arguments` are numpy's scalars of the kernel's types, such as `np.float32(2)`. A DeviceArray is a
    pointer to global memory. `dtype` is that of the result, and by default the image's.
    """
    passed = [_pack(argument) for argument in arguments]
    radii = np.atleast_1d(radius)[::-1].tolist()
    if not all(isinstance(each, int) and each >= 0 for each in radii):
        raise ValueError("`radius` must be whole pixels, from 0 on.")
    result_type = None if dtype is None else choose_type(dtype)

    def make(layout: Any) -> _core.Filter:
        code = layout[1] if result_type is None else (result_type.itemsize, result_type.kind)
        return _core.Filter(source, name, radii, passed, code, layout)

    return _apply(name, make, image, out, result_type, None, device, quiet)


def _pack(argument: Any) -> _core.Buffer | bytes:
    if isinstance(argument, DeviceArray):
        return argument._buffer
    if isinstance(argument, np.number):
        return argument.tobytes()
    # OpenCL checks only sizes, so it would read the bits of an int as a float.
    raise TypeError(
        f"A kernel's argument must be a DeviceArray or have a type, as np.float32(2) does, not {argument!r}."
    )
