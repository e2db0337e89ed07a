"""Times the Python package: FBP, the projector on arrays and CUDA tensors, a small filter call, and the import.

Needs h5py and tifffile. ASTRA and PyTorch take part where they have a GPU. The volume is checked against float64, the
projector against a Gaussian's line integrals and by its dot products, and the median against numpy.
"""

import argparse
import importlib.util
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import laminocl
import numpy as np
from time_calibration import get_axes
from time_large_scans import DARK, FLAT, TILT, WORKLOADS, Workload, compute_reference, write_scan

WORKLOADS |= {"S": Workload(512, 512, 512, 128), "odd": Workload(601, 703, 905, 151)}


def time_best(call: Callable[[], Any], runs: int) -> tuple[float, Any]:
    seconds, result = [], None
    for _ in range(runs):
        del result
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def verify(name: str, actual: Any, expected: Any, tolerance: float) -> None:
    error = np.linalg.norm(np.subtract(actual, expected)) / np.linalg.norm(expected)
    if not error < tolerance:
        raise SystemExit(f"{name} is wrong by {error:.1e}.")


def get_geometry(work: Workload) -> dict[str, Any]:
    angles, shape = np.arange(work.views) * 360 / work.views, (work.slices, work.width, work.width)
    return {"angles": angles, "tilt": TILT, "center": (work.width - 1) / 2, "shape": shape}


def time_reconstruction(work: Workload, runs: int) -> None:
    views, geometry = np.array(write_scan(work)), get_geometry(work)
    flats, darks = (np.full((16, *views.shape[1:]), level, "u2") for level in (FLAT, DARK))
    seconds, volume = time_best(partial(laminocl.reconstruct, views, flats=flats, darks=darks, **geometry), runs)
    voxels = np.random.default_rng(2).integers(0, volume.shape, (12, 3))
    verify("The volume", volume[*voxels.T], compute_reference(work, views, voxels), 1e-4)
    print(f"  FBP             {seconds:7.3f} s")


def draw_gaussian(work: Workload) -> tuple[Any, Any]:
    """A volume, and its line integrals in view 1."""
    sigma, middle = work.slices / 10, np.array([0.1, -0.05, 0]) * work.height
    x, y, z = (
        np.exp(-(((np.arange(n) - (n - 1) / 2 - at) / sigma) ** 2) / 2).astype("f4")
        for n, at in zip([work.width, work.width, work.slices], middle, strict=True)
    )
    a, b, _ = (axis[1] for axis in get_axes(work.views))
    u, v = (np.arange(n) - (n - 1) / 2 - axis @ middle for n, axis in [(work.width, a), (work.height, b)])
    return z[:, None, None] * np.outer(y, x), np.sqrt(2 * np.pi) * sigma * np.exp(
        -(u**2 + v[:, None] ** 2) / 2 / sigma**2
    )


def make_astra(work: Workload, allocate: Callable[[tuple[int, ...]], Any]) -> list[Callable[[Any], Any]]:
    """Its two projections. Its views are (row, view, column)."""
    import astra

    a, b, w = get_axes(work.views)
    views = astra.create_proj_geom("parallel3d_vec", work.height, work.width, np.c_[w, 0 * w, a, b])
    projector = astra.create_projector("cuda3d", views, astra.create_vol_geom(work.width, work.width, work.slices))

    def apply(function: Callable[..., None], shape: tuple[int, ...], values: Any) -> Any:
        function(projector, values, out=(out := allocate(shape)))
        return out

    return [
        partial(apply, astra.projector3d.direct_FP, (work.height, work.views, work.width)),
        partial(apply, astra.projector3d.direct_BP, (work.slices, work.width, work.width)),
    ]


def has_gpu(name: str) -> bool:
    if importlib.util.find_spec(name) is None:
        return False
    module = importlib.import_module(name)
    return bool(module.use_cuda() if name == "astra" else module.cuda.is_available())


def time_operator(work: Workload, runs: int, on_cuda: bool) -> None:
    A: Any = laminocl.Projector(detector_shape=(work.height, work.width), **get_geometry(work))
    volume, expected = draw_gaussian(work)
    allocate: Callable[..., Any] = partial(np.empty, dtype="f4")
    if on_cuda:
        import torch
        from laminocl.torch import Projector

        A, volume, allocate = Projector(A), torch.from_numpy(volume).cuda(), partial(torch.empty, device="cuda")

    def run(function: Callable[[Any], Any], values: Any) -> Any:
        result = function(values)
        if on_cuda:
            torch.cuda.synchronize()
        return result

    def time_pair(name: str, forward: Callable[[Any], Any], back: Callable[[Any], Any], view_axis: int) -> None:
        there, views = time_best(partial(run, forward, volume), runs)
        verify(f"{name}'s projection", views.swapaxes(0, view_axis)[1].tolist(), expected, 0.02)
        again, result = time_best(partial(run, back, views), runs)
        verify(
            f"{name}'s adjoint",
            float((result * volume).sum()),
            float((views * views).sum()),
            0.02 if view_axis else 1e-4,
        )
        print(f"  {name:9}{'CUDA ' if on_cuda else 'numpy'}  {there:7.3f} s forward {again:7.3f} s back", flush=True)

    time_pair("LaminoCL", A, A.T, 0)
    if has_gpu("astra"):
        forward, back = make_astra(work, allocate)
        time_pair("ASTRA", forward, back, 1)


def time_small_calls() -> None:
    image = np.random.default_rng(0).random((256, 256), "f4")
    seconds, median = time_best(partial(laminocl.filters.median, image, radius=1), 200)
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(image, 1, "edge"), (3, 3))
    verify("The median", median, np.median(windows, (2, 3)), 1e-12)
    print(f"A median of 3 x 3 on 256 x 256: {seconds * 1e3:.3f} ms. `lamino-benchmark-filters call` times it in C++.")
    for name in ("numpy", "laminocl"):
        script = f"import time; start = time.perf_counter(); import {name}; print(time.perf_counter() - start)"
        seconds = min(float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(3))
        print(f"import {name}: {seconds:.3f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--folder", default="/dev/shm", help="where a scan is made")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the best of these")
    arguments = parser.parse_args()
    time_small_calls()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        for name in arguments.workloads:
            print(name)
            time_reconstruction(WORKLOADS[name], arguments.runs)
            for on_cuda in [False, True][: 1 + has_gpu("torch")]:
                time_operator(WORKLOADS[name], arguments.runs, on_cuda)


if __name__ == "__main__":
    main()
