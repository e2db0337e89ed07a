"""Where an image's pixels lie, and the way to and from the images of `itk` and SimpleITK."""

import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


class Place(NamedTuple):
    """As the library has it: for x, y and z, with the direction row by row."""

    spacing: tuple[float, ...] = (1.0, 1.0, 1.0)
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    direction: tuple[float, ...] = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
    unit: str = "pixel"
    record: str = ""

    @classmethod
    def of(cls, fields: tuple[Any, ...]) -> "Place":
        """From the library's tuple of lists."""
        return cls(tuple(fields[0]), tuple(fields[1]), tuple(fields[2]), *fields[3:])


NOWHERE = Place()


def find_toolkit(image: object) -> Any:
    """The module `itk` or `SimpleITK` if this is one of its images. It imports neither."""
    name = type(image).__module__.partition(".")[0]
    return sys.modules[name] if name in ("itk", "SimpleITK") else None


def unwrap(image: Any, toolkit: Any) -> tuple[Array, Place, int]:
    """Its pixels without a copy, their place, and the number of axes, after which may come one of channels."""
    if toolkit.__name__ == "itk":
        pixels, direction = toolkit.array_view_from_image(image), toolkit.array_from_matrix(image.GetDirection())
        origin = image.TransformIndexToPhysicalPoint(image.GetBufferedRegion().GetIndex())
    else:
        pixels, direction, origin = toolkit.GetArrayViewFromImage(image), image.GetDirection(), image.GetOrigin()
    spacing = tuple(image.GetSpacing())
    axes = len(spacing)
    if axes > 3:
        raise ValueError(f"The image has {axes} axes, but may have at most three.")
    matrix = np.eye(3)
    matrix[:axes, :axes] = np.reshape(direction, (axes, axes))
    # ITK has no unit. Its lengths are millimetres, unless the spacing is just the default.
    unit = "pixel" if set(spacing) == {1} else "mm"
    place = Place((*spacing, 1.0, 1.0)[:3], (*origin, 0.0, 0.0)[:3], tuple(matrix.flat), unit)
    return np.asarray(pixels), place, axes


def wrap(pixels: Array, place: Place, axes: int, toolkit: Any) -> Any:
    direction = np.ascontiguousarray(np.reshape(place.direction, (3, 3))[:axes, :axes])
    if toolkit.__name__ == "itk":
        image = toolkit.image_from_array(pixels, is_vector=pixels.ndim > axes)
        image.SetDirection(toolkit.matrix_from_array(direction))
    else:
        image = toolkit.GetImageFromArray(pixels, isVector=pixels.ndim > axes)
        image.SetDirection(direction.ravel().tolist())
    image.SetSpacing(place.spacing[:axes])
    image.SetOrigin(place.origin[:axes])
    return image
