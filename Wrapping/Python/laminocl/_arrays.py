"""The arrays that results are, on the host and on the device."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._geometry import NOWHERE, Array, Place, find_toolkit, unwrap, wrap

DLPACK_CPU = 1
DLPACK_PINNED = 3


class Placed:
    """Lengths are in `unit`, and axes in numpy's order."""

    _place: Place
    shape: Any

    @property
    def spacing(self) -> tuple[float, ...]:
        """The length of a pixel along each axis."""
        return self._place.spacing[: len(self.shape)][::-1]

    @property
    def origin(self) -> tuple[float, ...]:
        """The middle of the first pixel."""
        return self._place.origin[: len(self.shape)][::-1]

    @property
    def direction(self) -> Array:
        """Each column is an axis of the image."""
        return np.reshape(self._place.direction, (3, 3))[: len(self.shape), : len(self.shape)][::-1, ::-1]

    @property
    def unit(self) -> str:
        """Either "mm" or "pixel"."""
        return self._place.unit

    @property
    def record(self) -> str:
        """The options that made a volume, as TOML. It is empty for other images."""
        return self._place.record


class Image(np.ndarray[Any, Any], Placed):
    """An array that knows where its pixels lie. Parts, other shapes and results of arithmetic do not."""

    report: dict[str, Any]
    """What its job found, such as the centre."""

    def __getitem__(self, index: Any) -> Any:
        return self.view(np.ndarray)[index]

    @property
    def T(self) -> Array:  # type: ignore[override]
        return self.view(np.ndarray).T

    def __getattr__(self, name: str) -> Any:
        if name in ("spacing", "origin", "direction", "unit", "record", "report"):
            raise AttributeError(f"This array was derived from an Image, and so has no `{name}`.")
        raise AttributeError(f"An Image has no attribute `{name}`.")

    def _keep_place(self, array: Array) -> Any:
        return place_array(array, self._place, self.report) if "_place" in vars(self) else array

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array if array is self else np.asarray(array) if array.ndim else array[()]

    def copy(self, order: Any = "C") -> Any:
        """With the same geometry, record and report."""
        return self._keep_place(np.array(self, order=order))

    def astype(self, *arguments: Any, **options: Any) -> Any:
        """Likewise."""
        return self._keep_place(np.asarray(self).astype(*arguments, **options))

    def __copy__(self) -> Any:
        return self.copy("K")

    def __deepcopy__(self, seen: Any) -> Any:
        return self.copy("K")

    def __reduce__(self) -> Any:
        if "_place" not in vars(self):
            return np.asarray, (np.asarray(self),)
        return place_array, (np.asarray(self), self._place, self.report)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.__reduce__()

    def _repr_png_(self) -> bytes | None:
        """The three middle slices, for a notebook."""
        import tempfile

        if self.ndim not in (2, 3) or self.size == 0:
            return None
        shown = self[(None,) * (3 - self.ndim) + (np.s_[:: max(self.shape) // 768 + 1],) * self.ndim]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "preview.png")
            _core.write_preview(str(path), shown.shape[::-1], lambda z: np.ascontiguousarray(shown[z], "f4"))
            return path.read_bytes()


class DeviceArray(Placed):
    """Pixels on an OpenCL device. Filters and projectors that get one give one. `numpy.asarray` downloads it."""

    def __init__(self, buffer: _core.Buffer, shape: tuple[int, ...], dtype: DTypeLike, place: Place = NOWHERE) -> None:
        self._buffer, self._place = buffer, place
        self.shape, self.dtype, self.ndim = shape, np.dtype(dtype), len(shape)

    def numpy(self, out: Any = None) -> Any:
        """Downloads it as an Image, or into `out`."""
        target = choose_target(out, self.shape, self.dtype)
        self._buffer.download(target)
        return deliver(target, self._place, out)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        if copy is False:
            raise ValueError("An array on a device cannot be read without a copy.")
        return np.asarray(self.numpy(), dtype)

    def __repr__(self) -> str:
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype})"


def to_device(array: Any, *, device: str | int | None = None) -> DeviceArray:
    """Uploads an array or an image. `device` is an index or a part of a name from `devices()`."""
    if isinstance(array, DeviceArray):
        return array
    pixels, place, axes = take_pixels(array)
    if pixels.ndim > axes:
        raise ValueError("An array on a device has one value per pixel.")
    return DeviceArray(_core.upload(pixels, name_device(device)), pixels.shape, pixels.dtype, place)


def name_device(device: str | int | None) -> str:
    return "" if device is None else str(device)


def place_array(array: Array, place: Place, report: dict[str, Any] | None = None) -> Image:
    image = array.view(Image)
    image._place, image.report = place, report or {}
    return image


def open_array(source: Any) -> tuple[Any, Place, int]:
    """An array or a dataset, its place and its axes. It reads no dataset, and copies no array."""
    if isinstance(source, np.ma.MaskedArray):
        raise TypeError("A masked array's mask would be lost. Fill it first.")
    if isinstance(source, Mapping):
        raise TypeError("An open file or a group is no array. Give the file's path, or one of its datasets.")
    if isinstance(source, np.ndarray | DeviceArray):
        return np.asarray(source), getattr(source, "_place", NOWHERE), source.ndim
    if toolkit := find_toolkit(source):
        return unwrap(source, toolkit)
    if hasattr(source, "__dlpack_device__"):
        if source.__dlpack_device__()[0] not in (DLPACK_CPU, DLPACK_PINNED):
            raise TypeError("That array lies on a GPU of another library. Copy it to the host, or use laminocl.torch.")
        source = np.from_dlpack(source)
    elif not all(hasattr(source, name) for name in ("shape", "dtype", "__getitem__")):
        source = np.asarray(source)
    return source, NOWHERE, len(source.shape)


def choose_type(dtype: DTypeLike) -> np.dtype[Any]:
    """The nearest one that the library has."""
    own = np.dtype(dtype)
    if own.kind not in "biuf":
        raise TypeError(f"The pixels must be real numbers, but their type is {own}.")
    if own.kind == "f" and own.itemsize not in (4, 8):
        return np.dtype("f4" if own.itemsize < 4 else "f8")
    return np.dtype("u1") if own.kind == "b" else own if own.isnative else own.newbyteorder("=")


def take_pixels(source: Any, dtype: DTypeLike | None = None) -> tuple[Array, Place, int]:
    """Like open_array(), but packed in memory."""
    array, place, axes = open_array(source)
    own = choose_type(array.dtype)
    pixels = np.ascontiguousarray(array, dtype or own)
    if pixels.size == 0:
        raise ValueError(f"The array is empty: its shape is {pixels.shape}.")
    return pixels, place, axes


def choose_target(out: Any, shape: tuple[int, ...], dtype: np.dtype[Any], *inputs: Array) -> Array:
    """`out` itself if the library can write there, and else a new array."""
    if out is not None:
        is_dataset = hasattr(out, "__setitem__") and hasattr(out, "chunks")
        if not (out.flags.writeable if isinstance(out, np.ndarray) else is_dataset):
            raise TypeError("`out` must be a numpy array or a dataset that can be written to.")
        if out.shape != shape:
            raise ValueError(f"`out` has the shape {out.shape}, but the result has {shape}.")
        if not np.can_cast(dtype, out.dtype, "same_kind" if dtype.kind == "f" else "safe"):
            raise TypeError(f"`out` is of {out.dtype}, which cannot hold the result's {dtype}.")
        is_packed = isinstance(out, np.ndarray) and out.flags.carray and out.dtype == dtype
        if is_packed and not any(np.may_share_memory(out, own) for own in inputs):
            return np.asarray(out)
    return np.empty(shape, dtype)


def deliver(
    result: Array, place: Place, out: Any = None, like: Any = None, axes: int = 3, report: dict[str, Any] | None = None
) -> Any:
    """In `out` if there is one, and else as the kind of image that `like` is."""
    if out is not None:
        if not (isinstance(out, np.ndarray) and np.may_share_memory(out, result)):
            out[...] = result
        return out
    if not isinstance(like, np.ndarray) and (toolkit := find_toolkit(like)):
        return wrap(result, place, axes, toolkit)
    return place_array(result, place, report)
