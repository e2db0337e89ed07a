"""Times the whole process of `lamino reconstruct` on large scans, to each format and in bounded memory.

Needs h5py and tifffile, and `lamino` on the PATH. The scans are 16-bit noise at a tilt of 30 degrees. Each volume is
checked against a float64 FBP at scattered voxels, the last slice included.
"""

import argparse
import math
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import tifffile
from numpy.typing import NDArray

TILT, FLAT, DARK = 30, 50000, 100
FORMATS = ("-o slices/", "-o volume.h5", "-o volume.tif", "-o volume.nrrd", "-o volume.mha", "-o volume.nii")


@dataclass
class Workload:
    views: int
    height: int
    width: int
    slices: int
    cases: tuple[str, ...] = FORMATS[:1]


WORKLOADS = {
    "tiny": Workload(50, 40, 70, 30, (*FORMATS, "-o slices/ --device-memory 2M")),
    "XS": Workload(256, 256, 256, 64, (*FORMATS, "-o slices/ --device-memory 16M --host-memory 64M")),
    "M": Workload(1024, 1024, 1024, 256, FORMATS),
    "L": Workload(2048, 1024, 2048, 512, FORMATS),
    "full-size": Workload(3000, 1536, 3232, 512, ("-o slices/", "-o slices/ --device-memory 4G --host-memory 8G")),
    "many-views": Workload(20000, 128, 256, 64),
}


def write_scan(work: Workload) -> NDArray[np.uint16]:
    frame = (work.height, work.width)
    with h5py.File("scan.h5", "w") as file:
        file["exchange/data_white"] = np.full((16, *frame), FLAT, "u2")
        file["exchange/data_dark"] = np.full((16, *frame), DARK, "u2")
        file["exchange/theta"] = np.arange(work.views) * 360 / work.views
        data = file.create_dataset("exchange/data", (work.views, *frame), "u2")
        data[0, 0, 0] = 0
        offset = data.id.get_offset()
    with open("scan.h5", "r+b") as raw:
        os.posix_fallocate(raw.fileno(), 0, os.path.getsize("scan.h5"))
    views = np.memmap("scan.h5", np.uint16, "r+", offset, (work.views, *frame))
    noise = np.random.default_rng(1).integers(10000, FLAT, views[0].size + 101 * work.views, np.uint16)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(
            pool.map(lambda n: np.copyto(views[n], noise[101 * n :][: views[n].size].reshape(frame)), range(work.views))
        )
    return views


def compute_reference(work: Workload, views: NDArray[np.uint16], voxels: NDArray[np.int64]) -> NDArray[np.float64]:
    length = 1 << (2 * work.width - 1).bit_length()
    lags = np.minimum(np.arange(length), length - np.arange(length))
    taps = np.where(lags % 2 == 1, -1 / (np.pi * np.maximum(lags, 1)) ** 2, np.where(lags == 0, 0.25, 0))
    response = np.fft.rfft(taps)
    lead = (length - work.width) // 2
    z, y, x = (voxels - (np.array([work.slices, work.width, work.width]) - 1) / 2).T
    tilt = np.radians(TILT)

    def add_view(view: int) -> NDArray[np.float64]:
        angle = 2 * np.pi * view / work.views
        u = (work.width - 1) / 2 + x * np.cos(angle) - y * np.sin(angle)
        v = (work.height - 1) / 2 - (x * np.sin(angle) + y * np.cos(angle)) * np.sin(tilt) + z * np.cos(tilt)
        rows, columns = (np.floor(at).astype(int)[:, None] + [0, 1] for at in (v, u))
        integrals = -np.log((views[view][rows.clip(0, work.height - 1)].astype(float) - DARK) / (FLAT - DARK))
        padded = np.pad(integrals, ((0, 0), (0, 0), (lead, length - work.width - lead)), "edge")
        corners = np.take_along_axis(np.fft.irfft(np.fft.rfft(padded) * response), lead + columns[:, None], 2)
        down = (1 - abs(rows - v[:, None])) * ((rows >= 0) & (rows < work.height))
        across = (1 - abs(columns - u[:, None])) * ((columns >= 0) & (columns < work.width))
        return np.asarray(np.einsum("nrc,nr,nc->n", corners, down, across))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.asarray(np.mean(list(pool.map(add_view, range(work.views))), 0) * np.pi * np.cos(tilt))


def read_voxel(work: Workload, output: str, z: int, y: int, x: int) -> float:
    if output.endswith(".h5"):
        with h5py.File(output) as file:
            return float(file["exchange/data"][z, y, x])
    if output.endswith((".nrrd", ".mha", ".nii")):
        shape = (work.slices, work.width, work.width)
        return float(np.memmap(output, "<f4", "r", os.path.getsize(output) - 4 * math.prod(shape), shape)[z, y, x])
    page = tifffile.imread(f"{output}slice_{z:05}.tif") if output.endswith("/") else tifffile.imread(output, key=z)
    return float(page[y, x])


def reconstruct(work: Workload, options: str) -> tuple[float, int]:
    """The seconds, and the most resident memory in MiB."""
    subprocess.run(["rm", "-rf", options.split()[1]], check=True)
    geometry = f"--tilt {TILT} --center {(work.width - 1) / 2} --size {work.width},{work.width},{work.slices}"
    start = time.perf_counter()

    process = subprocess.Popen(f"lamino reconstruct scan.h5 --quiet {geometry} {options}".split())
    peak = 0
    while process.poll() is None:
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak] + [int(line.split()[1]) >> 10 for line in status.splitlines() if line.startswith("VmHWM")])
        time.sleep(0.005)
    if process.returncode != 0:
        raise SystemExit("The command failed.")
    return time.perf_counter() - start, peak


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+", choices=WORKLOADS)
    parser.add_argument("--folder", default="/dev/shm", help="where the files go")
    parser.add_argument("--runs", type=int, default=2, help="each figure is the best of these")
    parser.add_argument("--timings", action="store_true", help="print where each run's time went")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        for name in arguments.workloads:
            work = WORKLOADS[name]
            voxels = np.random.default_rng(2).integers(0, [work.slices, work.width, work.width], (12, 3))
            voxels[:2, 0] = 0, work.slices - 1
            expected = compute_reference(work, write_scan(work), voxels)
            for options in work.cases:
                seconds, peak = min(
                    reconstruct(work, options + " --timings" * arguments.timings) for _ in range(arguments.runs)
                )
                output = options.split()[1]
                actual = [read_voxel(work, output, *map(int, voxel)) for voxel in voxels]
                subprocess.run(["rm", "-r", output], check=True)
                error = np.linalg.norm(actual - expected) / np.linalg.norm(expected)
                print(f"{name:11}{seconds:7.2f} s {peak:6} MiB  error {error:.1e}  {options}", flush=True)
                if not error < 1e-4:
                    raise SystemExit("That volume is wrong.")


if __name__ == "__main__":
    main()
