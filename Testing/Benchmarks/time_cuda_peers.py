"""Times NPP and CuPy on the cells of lamino-benchmark-filters, in 10^9 pixels per second.

Needs an NVIDIA GPU, CuPy and NPP. The data are on the device. Each figure is the best of three synchronised calls.
"""

import ctypes
import time
from collections.abc import Callable
from functools import partial

import cupy
from cupyx.scipy import ndimage

NPP_TYPES = {"uint8": "8u", "uint16": "16u", "float32": "32f"}
NPP = ctypes.CDLL("libnppif.so.13")
NPP_REPLICATE = 2


class Pair(ctypes.Structure):
    """NppiSize or NppiPoint."""

    _fields_ = (("x", ctypes.c_int), ("y", ctypes.c_int))


class StreamContext(ctypes.Structure):
    """NppStreamContext."""

    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device", ctypes.c_int * 4),
        ("shared_memory", ctypes.c_size_t),
        ("capability_and_flags", ctypes.c_int * 4),
    )


def make_context() -> StreamContext:
    info = cupy.cuda.runtime.getDeviceProperties(0)
    device = (0, info["multiProcessorCount"], info["maxThreadsPerMultiProcessor"], info["maxThreadsPerBlock"])
    return StreamContext(None, device, info["sharedMemPerBlock"], (info["major"], info["minor"], 0, 0))


CONTEXT = make_context()


def call_npp(name: str, image: cupy.ndarray, *arguments: object) -> None:
    status = getattr(NPP, name.format(NPP_TYPES[image.dtype.name]) + "_C1R_Ctx")(*arguments, CONTEXT)
    if status != 0:
        raise RuntimeError(f"{name} failed with {status}")


def locate(image: cupy.ndarray) -> tuple[ctypes.c_void_p, int]:
    return ctypes.c_void_p(image.data.ptr), image.strides[0]


def measure(pixels: int, run: Callable[[], object]) -> float:
    best = float("inf")
    for _ in range(3):
        start = time.perf_counter()
        run()
        cupy.cuda.runtime.deviceSynchronize()
        best = min(best, time.perf_counter() - start)
    return pixels / best * 1e-9


def time_npp_median(image: cupy.ndarray, radius: int) -> float:
    """NPP's median takes no border, so it makes the interior."""
    inner = image[radius:-radius, radius:-radius]
    output = cupy.empty_like(image)[: inner.shape[0], : inner.shape[1]]
    size, mask = Pair(*inner.shape[::-1]), Pair(2 * radius + 1, 2 * radius + 1)
    scratch_bytes = ctypes.c_uint32()
    call_npp("nppiFilterMedianGetBufferSize_{}", image, size, mask, ctypes.byref(scratch_bytes))
    scratch = cupy.empty(scratch_bytes.value + 1, "uint8")
    arguments = (*locate(inner), *locate(output), size, mask, Pair(radius, radius), locate(scratch)[0])
    rate = measure(inner.size, partial(call_npp, "nppiFilterMedian_{}", image, *arguments))
    if output[0, 0] != cupy.median(image[: mask.y, : mask.x].astype("float64")):
        raise RuntimeError("NPP's median is wrong")
    return rate


def time_npp_convolution(image: cupy.ndarray, taps: cupy.ndarray) -> float:
    between, output = cupy.empty_like(image), cupy.empty_like(image)
    size = Pair(*image.shape[::-1])

    def run() -> None:
        for axis, source, target in (("Row", image, between), ("Column", between, output)):
            images = (*locate(source), size, Pair(0, 0), *locate(target), size)
            kernel = (locate(taps)[0], taps.size, taps.size // 2, NPP_REPLICATE)
            call_npp(f"nppiFilter{axis}Border_{{}}", image, *images, *kernel)

    rate = measure(image.size, run)
    if not cupy.allclose(output, convolve(image, taps), atol=1e-5):
        raise RuntimeError("NPP's and CuPy's convolutions differ")
    return rate


def convolve(image: cupy.ndarray, taps: cupy.ndarray) -> cupy.ndarray:
    for axis in range(image.ndim):
        image = ndimage.convolve1d(image, taps, axis=axis, mode="nearest")
    return image


def report(dtype: str, shape: tuple[int, ...], median_radii: tuple[int, ...]) -> None:
    image = (cupy.random.random(shape, "float32") * (1 if dtype == "float32" else cupy.iinfo(dtype).max)).astype(dtype)
    cells = [f"copy {measure(image.size, partial(cupy.copyto, cupy.empty_like(image), image)):.4g}"]
    for radius in median_radii:
        # The slowest cells take a part of the image.
        part = image[: shape[0] // (1 if radius < 4 and image.ndim == 2 else 8)]
        rate = measure(part.size, partial(ndimage.median_filter, part, 2 * radius + 1, mode="nearest"))
        npp = f" NPP {time_npp_median(part, radius):.3g}" if image.ndim == 2 else ""
        cells.append(f"median {2 * radius + 1}: CuPy {rate:.3g}{npp}")
    for radius in (2, 6, 15):
        taps = cupy.full(2 * radius + 1, 1 / (2 * radius + 1), "float32")
        rate = measure(image.size, partial(convolve, image, taps))
        npp = f" NPP {time_npp_convolution(image, taps):.3g}" if image.ndim == 2 and dtype == "float32" else ""
        cells.append(f"radius {radius}: CuPy {rate:.3g}{npp}")
    print(f"{image.ndim}D {dtype}", *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    for name in NPP_TYPES:
        report(name, (8192, 8192), (1, 2, 3, 4, 7, 15))
    for name in ("uint16", "float32"):
        report(name, (512, 512, 512), (1, 2))
