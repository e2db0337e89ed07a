"""`--algorithm tv` against the objective of docs/iterative.md, with another projector and another minimiser."""

import numpy as np
import pytest
from conftest import error, read_volume
from samples import Setup, balls, make_volume

SHAPE = (5, 7, 8)
# No view runs along a diagonal, where Joseph's method could take either axis.
SETUP = Setup(11, 9, angles=7 + np.arange(9) * 40.0, tilt=30)
SAMPLE = balls((-1, 0.5, 0, 2.2, 0.3), (2, -1, 0.5, 1.4, 0.5))


def make_joseph_matrix(spacing):
    """A row per ray, which takes a bilinear sample in each plane of voxels across its main axis."""
    v, u = np.indices((SETUP.height, SETUP.width)).reshape(2, -1, 1)
    voxels = np.indices(SHAPE).reshape(3, -1).T[:, ::-1] - (np.array(SHAPE[::-1]) - 1) / 2
    views = []
    for a, b, w in zip(*SETUP.get_axes(), strict=True):
        points, ray = ((u - SETUP.center) * a + (v - (SETUP.height - 1) / 2) * b) / spacing, w / spacing
        main = abs(ray).argmax()
        to_voxels = voxels - points[:, None]
        misses = to_voxels - to_voxels[..., main, None] * ray / ray[main]
        views.append(np.maximum(1 - abs(misses), 0).prod(-1) / abs(ray[main]))
    return np.concatenate(views)


def make_differences(scales):
    """The matrices of forward differences along x, y and z, stacked."""
    voxels = np.eye(np.prod(SHAPE)).reshape(*SHAPE, -1)
    steps = [np.diff(voxels, axis=axis, append=voxels.take([-1], axis)) for axis in (2, 1, 0)]
    return np.concatenate(
        [scale * step.reshape(-1, voxels.shape[-1]) for scale, step in zip(scales, steps, strict=True)]
    )


class Objective:
    def __init__(self, views, spacing, weight, weight_z):
        matrix = make_joseph_matrix(spacing)
        lengths = matrix.sum(1)
        used = lengths > 0.1 * spacing.min()
        self.matrix = matrix[used] / np.sqrt(lengths[used, None])
        self.data = views.ravel()[used] / np.sqrt(lengths[used])
        coverage = matrix[used].sum(0)
        self.strength = weight * coverage.max() * np.sqrt(self.data @ self.data / coverage.sum())
        self.differences = make_differences(spacing[0] / spacing * [1, 1, weight_z])

    def __call__(self, volume):
        residual = self.matrix @ volume.ravel() - self.data
        gradient = (self.differences @ volume.ravel()).reshape(3, -1)
        return residual @ residual / 2 + self.strength * np.linalg.norm(gradient, axis=0).sum()

    def minimise(self, bounds, penalty=3):
        """ADMM, which splits off the gradient and a bounded copy of the volume."""
        count = np.prod(SHAPE)
        split = np.r_[self.differences, np.eye(count)]
        inverse = np.linalg.inv(self.matrix.T @ self.matrix + penalty * split.T @ split)
        pull = self.matrix.T @ self.data
        copies, duals = np.zeros((2, 4, count))
        for _ in range(20000):
            actual = (split @ (inverse @ (pull + penalty * ((copies - duals).ravel() @ split)))).reshape(4, -1)
            wanted, previous = actual + duals, copies
            threshold = self.strength / penalty
            shrink = 1 - threshold / np.maximum(np.linalg.norm(wanted[:3], axis=0), threshold)
            copies = np.r_[wanted[:3] * shrink, wanted[3:].clip(*bounds)]
            duals = wanted - copies
            if max(error(actual, copies), error(previous, copies)) < 1e-6:
                return copies[3].reshape(SHAPE)
        pytest.fail("The reference has not converged")


@pytest.mark.parametrize(
    ("weight", "weight_z", "spacing", "bounds"),
    [
        (0.02, 1, (1, 1, 1), None),
        (0.02, 0, (1, 1, 1), None),
        (0.02, 2, (1, 1, 1), None),
        (0.01, 0.3, (1.1, 1, 1.3), (0, 0.35)),
    ],
)
def test_tv_reaches_the_minimum_of_its_objective(weight, weight_z, spacing, bounds):
    options = SETUP.scan(SAMPLE, noise=0.05)
    options += " --size {2},{1},{0}".format(*SHAPE) + " --voxel-size {},{},{}".format(*spacing)
    options += f" --padding 0 --algorithm tv --iterations 300 --tv-weight {weight} --tv-weight-z {weight_z}"
    options += " --min {} --max {}".format(*bounds) if bounds else ""
    volume = make_volume(options)

    objective = Objective(read_volume("p.h5").astype("f8"), np.array(spacing), weight, weight_z)
    expected = objective.minimise(bounds or (-np.inf, np.inf))
    if bounds:
        assert (expected.min(), expected.max()) == bounds
    assert error(volume, expected) < 5e-4
    assert objective(volume) == pytest.approx(objective(expected), rel=1e-5)
