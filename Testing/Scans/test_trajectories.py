"""Trajectories that are not circles, from `--vectors`, against exact line integrals."""

import numpy as np
import pytest
import tifffile
from conftest import error, read_volume, succeed
from samples import Setup, make_volume

SHAPE = (22, 26, 28)
DETECTOR = Setup(40, 36, angles=np.arange(48) * 7.5)
# Rows of x, y, z, radius and peak, without a symmetry that could hide a mirrored axis.
BLOBS = [(-3, 2, -1, 8.5, 0.02), (5, -3, 2, 7, 0.03), (1, 4, 3, 6, 0.02)]


def sample_blobs():
    """Balls that fade as (1 - r²/R²)², so that voxels can hold them."""
    voxels = np.moveaxis(np.indices(SHAPE), 0, -1)[..., ::-1] - (np.array(SHAPE[::-1]) - 1) / 2
    return sum(
        peak * np.maximum(1 - ((voxels - middle) ** 2).sum(-1) / radius**2, 0) ** 2 for *middle, radius, peak in BLOBS
    )


def integrate_blobs(vectors, is_cone):
    first, centre, column, row = (part[:, None, None] for part in np.split(vectors, 4, axis=1))
    v, u = np.indices((DETECTOR.height, DETECTOR.width))[..., None]
    points = centre + (u - (DETECTOR.width - 1) / 2) * column + (v - (DETECTOR.height - 1) / 2) * row
    rays = points - first if is_cone else first
    rays = rays / np.linalg.norm(rays, axis=-1, keepdims=True)
    return sum(
        16 / 15 * radius * peak * np.maximum(1 - (np.cross(middle - points, rays) ** 2).sum(-1) / radius**2, 0) ** 2.5
        for *middle, radius, peak in BLOBS
    )


def make_vectors(name):
    phi = np.radians(DETECTOR.angles)[:, None]
    a, z, w = DETECTOR.get_axes()
    if name == "helix":
        lift = 3 * (phi - np.pi) * z
        return np.c_[60 * w + lift, -30 * w + lift, 1.5 * a, 1.5 * z]
    if name == "saddle":
        # The magnification changes too, and the detector stays upright while the source rises.
        source = (60 + 10 * np.sin(3 * phi)) * w + 25 * np.cos(2 * phi) * z
        return np.c_[source, -source / 2, 1.4 * a, 1.6 * z]
    # The beam nods so far that some views run mostly along z, while the detector rolls and shakes.
    tilt, roll = np.sin(3 * phi), 0.3 * np.cos(2 * phi)
    b = z * np.cos(tilt) - w * np.sin(tilt)
    shake = np.random.default_rng(0).uniform(-2, 2, w.shape)
    return np.c_[
        w * np.cos(tilt) + z * np.sin(tilt),
        shake,
        a * np.cos(roll) - b * np.sin(roll),
        a * np.sin(roll) + b * np.cos(roll),
    ]


@pytest.fixture(params=["helix", "saddle", "wobble"])
def views(request):
    vectors = make_vectors(request.param)
    np.savetxt("vectors.txt", vectors)
    return integrate_blobs(vectors, is_cone=request.param != "wobble")


def test_project_gives_the_exact_line_integrals(views):
    tifffile.imwrite("t.tif", sample_blobs().astype("f4"), photometric="minisblack")
    succeed(f"project t.tif -o p.h5 --vectors vectors.txt --width {DETECTOR.width} --height {DETECTOR.height}")
    assert max(map(error, read_volume("p.h5"), views)) < 0.016


@pytest.mark.parametrize("algorithm", ["cgls", "sart"])
def test_a_solver_gives_the_sample_back(views, algorithm):
    DETECTOR.write(views)
    size = "--size {2},{1},{0} --voxel-size 1".format(*SHAPE)
    volume = make_volume(f"p.h5 --line-integrals --vectors vectors.txt {size} --algorithm {algorithm}")
    # The grid costs 2% to 3%. A detector that is off by a quarter of a pixel costs 10%.
    assert error(volume, sample_blobs()) < 0.03
