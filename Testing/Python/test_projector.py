"""The operator, by itself and in SciPy and PyTorch."""

import pickle
from dataclasses import replace

import laminocl
import numpy as np
import pytest
from conftest import error
from samples import Setup

SETUP = Setup(40, 30, np.arange(24) * 15.0, 30, 20.7)
OPTIONS = {"angles": SETUP.angles, "tilt": 30, "center": 20.7, "shape": (16, 26, 28), "detector_shape": (30, 40)}
CONE = {"source_to_axis": 90, "source_to_detector": 120}


def blob(points, rays):
    """The line integrals through a Gaussian."""
    offsets = np.array([3, -2, 1]) - points
    return np.sqrt(2 * np.pi) * 2 * np.exp(-((offsets**2).sum(-1) - (offsets * rays).sum(-1) ** 2) / 8)


def draw_blob(voxel=1.0):
    z, y, x = (np.indices((16, 26, 28)) - np.reshape([7.5, 12.5, 13.5], (3, 1, 1, 1))) * voxel
    return np.exp(-((x - 3) ** 2 + (y + 2) ** 2 + (z - 1) ** 2) / 8)


@pytest.mark.parametrize("case", ["parallel", "cone", "shifts", "vectors"])
def test_it_gives_line_integrals_and_has_an_exact_adjoint(case):
    random = np.random.default_rng(0)
    shifts = random.normal(0, 1, (24, 2))
    setup, options = {
        "parallel": (SETUP, OPTIONS),
        "cone": (replace(SETUP, cone=(90, 120)), OPTIONS | CONE),
        "shifts": (replace(SETUP, shifts=shifts), OPTIONS | {"shifts": shifts}),
        "vectors": (
            SETUP,
            {"vectors": SETUP.get_vectors().reshape(-1, 12), "shape": (16, 26, 28), "detector_shape": (30, 40)},
        ),
    }[case]
    A = laminocl.Projector(**options)
    assert error(A(draw_blob(0.75 if case == "cone" else 1)), setup.project(blob)) < 0.03
    x, y = random.random(A.domain_shape), random.random(A.range_shape)
    assert np.vdot(A(x), y) == pytest.approx(np.vdot(x, A.T(y)), rel=1e-5)


def test_a_chain_stays_on_the_device_and_out_is_filled():
    A, x = laminocl.Projector(**OPTIONS), draw_blob().astype("f4")
    back = A.T(A(laminocl.to_device(x)))
    assert isinstance(back, laminocl.DeviceArray)
    out = np.empty_like(x)
    assert A.T(A(x), out=out) is out
    assert np.array_equal(back, out)
    with pytest.raises(ValueError, match="shape"):
        A(x.T)


def test_results_lie_on_the_grid_of_reconstruct_and_a_copy_does_the_same():
    grid = {"pixel_size": 0.5, "voxel_size": (2, 1, 1), "offset": (4, 0, -2)}
    A = laminocl.Projector(**OPTIONS, **grid)
    views = A(draw_blob())
    back = A.T(views)
    assert (views.spacing, views.unit) == ((1, 0.5, 0.5), "mm")
    assert (back.spacing, back.origin, back.unit) == ((1, 0.5, 0.5), (-5.5, -6.25, -7.75), "mm")
    assert np.array_equal(pickle.loads(pickle.dumps(A.T))(views), back)


def test_scipy_solves_with_it():
    linalg = pytest.importorskip("scipy.sparse.linalg")
    A = laminocl.Projector(**OPTIONS)
    views = A(draw_blob())
    assert error(A @ linalg.lsqr(A, views.ravel(), iter_lim=20)[0], views.ravel()) < 0.01


def import_torch(where):
    torch = pytest.importorskip("torch")
    if where == "cuda" and not torch.cuda.is_available():
        pytest.skip("CUDA has no device")
    return torch


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_autograd_agrees_with_finite_differences(where):
    torch = import_torch(where)
    from laminocl.torch import Projector

    torch.manual_seed(0)
    layer = Projector(**OPTIONS)
    x, step = torch.rand(2, 2, 1, 16, 26, 28, dtype=torch.float64).to(where)

    def loss(volumes):
        return torch.sin(layer.T(layer(volumes)) / 2000).sum()

    (gradient,) = torch.autograd.grad(loss(x.requires_grad_()), x)
    x = x.detach()
    assert float((gradient * step).sum()) == pytest.approx(
        float(loss(x + step / 100) - loss(x - step / 100)) * 50, rel=1e-3
    )
    assert np.array_equal(layer(x)[1, 0].cpu().numpy(), layer.operator(x[1, 0].cpu()))


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_an_unrolled_network_trains(where):
    torch = import_torch(where)
    from laminocl.torch import Projector

    torch.manual_seed(0)
    A = Projector(**OPTIONS)
    truth = (torch.nn.functional.avg_pool3d(torch.rand(2, 1, 20, 30, 32), 5, 1) > 0.51).float().to(where)
    views = A(truth)
    views += torch.randn_like(views)
    steps = torch.nn.ModuleList(torch.nn.Conv3d(2, 1, 3, padding=1) for _ in range(3)).to(where)
    optimizer = torch.optim.Adam(steps.parameters(), 0.01)
    losses = []
    for _ in range(25):
        volumes = torch.zeros_like(truth)
        for step in steps:
            volumes = volumes + step(torch.cat([volumes, A.T(views - A(volumes)) / 500], 1))
        loss = (volumes - truth).square().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    # No constant does better than the variance.
    assert losses[-1] < min(losses[0] / 2, 0.8 * truth.var())
