"""Arrays that stand in for a job's files."""

from typing import Any

import numpy as np

from . import _core
from ._arrays import choose_target, choose_type, open_array
from ._geometry import NOWHERE, Array, Place

FLOAT = np.dtype("f4")


def lend_frames(role: str, source: Any) -> _core.Loan:
    """The library reads what it needs when it needs it, so nothing is copied as a whole."""
    array, place, axes = open_array(source)
    if len(array.shape) > axes or not 1 <= axes <= 3:
        raise ValueError(f"`{role}` has the shape {tuple(array.shape)}, but needs one to three axes and one channel.")
    dtype, size = choose_type(array.dtype), (*array.shape[::-1], 1, 1)[:3]

    def read(frame: int, frames: int, row: int, rows: int, column: int, columns: int) -> Array:
        box = np.s_[frame : frame + frames, row : row + rows, column : column + columns]
        return np.ascontiguousarray(array[box[3 - axes :]], dtype)

    is_direct = isinstance(array, np.ndarray) and array.dtype == dtype and array.flags.aligned
    frames = array[(None,) * (3 - axes)] if is_direct and array.strides[-1] == dtype.itemsize else read
    chunks = getattr(array, "chunks", None)
    chunk_frames = chunks[0] if axes == 3 and chunks and isinstance(chunks[0], int) else 1
    return _core.lend_frames(role, frames, size, (dtype.itemsize, dtype.kind), chunk_frames, place)


class Receiver:
    """The array for a job's volume, whose shape only the job knows."""

    def __init__(self, out: Any, inputs: list[Array]) -> None:
        self.out, self.inputs = out, inputs
        self.voxels: Array = np.empty(0, FLOAT)
        self.place = NOWHERE

    def allocate(self, size: list[int], place: tuple[Any, ...]) -> Array:
        shape = tuple(size[::-1])
        self.place = Place.of(place)
        if self.voxels.shape != shape:
            if not isinstance(self.out, np.ndarray):
                _core.verify_room(np.prod(shape, dtype=float) * FLOAT.itemsize)
            self.voxels = choose_target(self.out, shape, FLOAT, *self.inputs)
        return self.voxels
