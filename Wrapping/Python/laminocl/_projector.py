"""Forward projection, as an operator and as a job."""

import math
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._arrays import DeviceArray, choose_target, deliver, name_device, take_pixels
from ._geometry import Array, Place
from ._jobs import Device, FileName, make_volume
from ._loans import FLOAT
from ._options import Arguments, document

# The options as text, and the device.
Recipe: TypeAlias = tuple[dict[str, list[str]], str]


def add_detector(options: dict[str, Any], detector_shape: tuple[int, int] | None) -> dict[str, Any]:
    if detector_shape is None:
        return options
    if len(detector_shape) != 2 or {"height", "width"} & options.keys():
        raise ValueError("`detector_shape` is the rows and the columns, and takes the place of `height` and `width`.")
    return {**options, "height": detector_shape[0], "width": detector_shape[1]}


class Operator:
    """A linear map between float32 arrays. SciPy's solvers take it as it is."""

    dtype = FLOAT

    def __init__(self, recipe: Recipe, is_adjoint: bool = False, projector: _core.Projector | None = None) -> None:
        self._recipe, self._is_adjoint = recipe, is_adjoint
        self._projector = projector = projector or _core.Projector(*recipe)
        self._place = Place.of(projector.get_places()[not is_adjoint])
        shapes = [tuple(size[::-1]) for size in projector.get_sizes()]
        self.domain_shape, self.range_shape = shapes[::-1] if is_adjoint else shapes
        self.shape = (math.prod(self.range_shape), math.prod(self.domain_shape))

    @property
    def T(self) -> "Operator":
        """The exact adjoint."""
        return Operator(self._recipe, not self._is_adjoint, self._projector)

    def __reduce__(self) -> Any:
        """A copy, as in a saved model or another process, is made anew from the keywords."""
        return Operator, (self._recipe, self._is_adjoint)

    def __call__(self, values: Any, out: Any = None) -> Any:
        """Applies it to an array of `domain_shape`. An array on the device gives one there, unless `out` is given."""
        is_on_device = isinstance(values, DeviceArray)
        array = values if is_on_device else take_pixels(values, FLOAT)[0]
        if array.shape != self.domain_shape:
            raise ValueError(f"The array has the shape {array.shape}, but the operator takes {self.domain_shape}.")
        if array.dtype != FLOAT:
            raise TypeError(f"An array on the device must be of float32, not of {array.dtype}.")
        if is_on_device:
            result = DeviceArray(
                self._projector.apply(values._buffer, self._is_adjoint), self.range_shape, FLOAT, self._place
            )
            return result if out is None else result.numpy(out)
        target = choose_target(out, self.range_shape, FLOAT, array)
        self._projector.apply_on_host(array, target, self._is_adjoint)
        return deliver(target, self._place, out)

    def matvec(self, vector: Any) -> Array:
        """The same for flat arrays."""
        return np.asarray(self(np.reshape(vector, self.domain_shape))).ravel()

    def rmatvec(self, vector: Any) -> Array:
        """That of the adjoint."""
        return self.T.matvec(vector)

    def __matmul__(self, values: Any) -> Any:
        return self.matvec(values) if np.ndim(values) == 1 else self(values)


class Projector(Operator):
    """The line integrals through a volume (z, y, x) as views (view, row, column), on the grid of `reconstruct`."""

    @document("Projector")
    def __init__(
        self,
        *,
        shape: tuple[int, int, int],
        detector_shape: tuple[int, int] | None = None,
        device: Device = None,
        **options: Any,
    ) -> None:
        """`shape` is the volume's, and `detector_shape` the rows and columns of a view."""
        arguments = Arguments("Projector", add_detector({"shape": shape, **options}, detector_shape))
        super().__init__((arguments.texts, name_device(device)))


@document("project")
def project(
    volume: Any,
    *,
    output: FileName | None = None,
    out: Any = None,
    detector_shape: tuple[int, int] | None = None,
    device: Device = None,
    quiet: bool = False,
    **options: Any,
) -> Any:
    """Gives the line integrals through a volume, on that volume's own grid. With `output` it writes them as a scan."""
    keywords = add_detector({"volume": volume, "output": output, **options}, detector_shape)
    return make_volume("project", keywords, volume, out, device, quiet)
