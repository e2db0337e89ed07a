"""The image filters, on arrays and on the images of ITK."""

import importlib.util
import subprocess
import sys

import laminocl
import numpy as np
import pytest
from conftest import read_volume, succeed
from laminocl import filters
from numpy.lib.stride_tricks import sliding_window_view

IMAGE = np.random.default_rng(0).integers(0, 200, (7, 20, 33))


def find_median(image, radius):
    windows = sliding_window_view(np.pad(image, np.transpose([radius] * 2), "edge"), 2 * np.array(radius) + 1)
    return np.median(windows.reshape(*image.shape, -1), -1)


@pytest.mark.parametrize("dtype", ["u1", ">i2", "f2", "f4", "f8"])
def test_a_median_takes_its_radii_in_the_order_of_numpy(dtype):
    image = IMAGE.astype(dtype)[:, ::-1]
    assert np.array_equal(filters.median(image, radius=(0, 1, 2)), find_median(image, (0, 1, 2)))
    assert np.array_equal(filters.median(image[0], radius=1), find_median(image[0], (1, 1)))


def test_a_filter_works_in_place_on_the_device_and_on_files():
    image = IMAGE.astype("f4")
    expected = sum(tap * np.roll(image, shift, 1) for shift, tap in [(-1, 1), (0, 2), (1, 4)])
    options = {"kernel": [1, 2, 4], "axes": "y", "border": "periodic"}
    on_device = filters.convolve(laminocl.to_device(image), **options)
    assert isinstance(on_device, laminocl.DeviceArray)
    assert np.array_equal(on_device, expected)
    assert filters.convolve(image, out=image, **options) is image
    assert np.array_equal(image, expected)

    laminocl.correct(image, line_integrals=True, pixel_size=0.5, output="a.h5")
    filters.gaussian("a.h5", output="b.h5", sigma=(1, 0.5, 2))
    succeed("filter gaussian a.h5 c.h5 --sigma 2,0.5,1")
    assert np.array_equal(read_volume("b.h5"), read_volume("c.h5"))
    assert np.array_equal(filters.gaussian(image, sigma=(1, 0.5, 2), spacing=(1, 0.5, 0.5)), read_volume("c.h5"))


def test_a_kernel_of_ones_own():
    source = """#include "UserFilter.cl"
    kernel void slope(FILTER_PARAMETERS, float gain, int row, global const float * table)
    { WRITE(gain * ((float)READ(1, 0, 0) - (float)READ(0, 0, 0)) + table[row]); }"""
    table = laminocl.to_device(np.array([5, 7], "f4"))
    slopes = filters.kernel(
        IMAGE.astype("u1"), source, "slope", np.float32(0.5), np.int32(1), table, radius=(0, 0, 1), dtype="f4"
    )
    assert np.array_equal(slopes, 0.5 * np.diff(IMAGE, append=IMAGE[..., -1:]) + 7)
    with pytest.raises(TypeError, match="np.float32"):
        filters.kernel(IMAGE, source, "slope", 2, 1, table)
    with pytest.raises(ValueError, match="nonsense"):
        filters.kernel(IMAGE, "nonsense", "slope")


def test_simpleitk_images_come_back_with_their_geometry():
    sitk = pytest.importorskip("SimpleITK")
    image = sitk.GetImageFromArray(IMAGE.astype("f4"))
    image.SetSpacing((0.5, 1, 2)), image.SetOrigin((3, 4, 5)), image.SetDirection((0, 1, 0, -1, 0, 0, 0, 0, 1))
    smooth = filters.gaussian(image, sigma=1.5)
    # Subtraction refuses images in different places.
    assert np.abs(sitk.GetArrayFromImage(smooth - sitk.DiscreteGaussian(image, 1.5**2))).max() < 1e-3
    colours = sitk.GetImageFromArray(IMAGE[:3].T.astype("u1"), isVector=True)
    assert np.array_equal(
        *(sitk.GetArrayFromImage(own) for own in (filters.median(colours, radius=1), sitk.Median(colours)))
    )


@pytest.mark.parametrize("order", ["laminocl, h5py, itk, SimpleITK, torch", "torch, SimpleITK, itk, h5py, laminocl"])
def test_it_works_beside_its_neighbours(order):
    script = f"""
import {order}, numpy as np
laminocl.simulate("scan.h5", width=32, views=20)
image = itk.image_from_array(h5py.File("scan.h5")["exchange/data"][:].astype("f4"))
image.SetSpacing((0.5, 1, 2)), image.SetOrigin((3, 4, 5))
median = laminocl.filters.median(image, radius=1)
assert type(median) is type(image)
assert median.GetOrigin() == image.GetOrigin() and median.GetSpacing() == image.GetSpacing()
theirs = SimpleITK.Median(SimpleITK.GetImageFromArray(itk.array_from_image(image)))
assert np.array_equal(itk.array_from_image(median), SimpleITK.GetArrayFromImage(theirs))
assert torch.from_numpy(laminocl.reconstruct("scan.h5", tilt=30, center=15.5)).max() > 0
"""
    for name in order.split(", "):
        if importlib.util.find_spec(name) is None:
            pytest.skip(f"{name} is not installed")
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
