"""Times the whole process of the other subcommands at two sizes, `lamino filter` in each format, and cold starts.

Needs h5py and tifffile, and `lamino` on the PATH. The larger size has ten times the pixels. Each result is checked.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator

import h5py
import numpy as np
import tifffile


def run(arguments: str, runs: int = 2, **variables: str) -> tuple[float, str]:
    """The best seconds, and the output."""
    best = float("inf")
    for _ in range(runs):
        start = time.perf_counter()
        output = subprocess.check_output(["lamino", *arguments.split()], env=os.environ | variables, text=True)
        best = min(best, time.perf_counter() - start)
    return best, output


def require(is_right: object, what: str) -> None:
    if not is_right:
        raise SystemExit(f"The result of {what} is wrong.")


def time_scan_commands(side: int) -> Iterator[tuple[str, float]]:
    simulate = f"simulate s.h5 --overwrite --width {side} --views {side}"
    yield "simulate, noise", run(f"{simulate} --photons 20000", 1)[0]
    yield "simulate", run(simulate, 1)[0]
    seconds, text = run("info s.h5 --json")
    require(json.loads(text)["views"] == side, "info")
    yield "info", seconds
    seconds, text = run("align s.h5 --tilt 31 --json")
    require(abs(json.loads(text)["tilt"] - 30) < 0.3, "align")
    yield "align", seconds

    job = f"reconstruct s.h5 --tilt 30 --center {(side - 1) / 2} --overwrite -o"
    yield "reconstruct", run(f"{job} warm.tif")[0]
    with tempfile.TemporaryDirectory() as cache:
        empty = {name: f"{cache}/{name}" for name in ("LAMINO_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH")}
        yield "reconstruct, cold", run(f"{job} cold.tif", 1, **empty)[0]
    volume = tifffile.imread("warm.tif")
    require(np.array_equal(volume, tifffile.imread("cold.tif")), "a cold start")

    # The detector sees all of the volume.
    yield "project", run(f"project warm.tif -o p.h5 --overwrite --tilt 30 --views {side} --width {side + 8}")[0]
    with h5py.File("p.h5") as file:
        require(abs(file["exchange/data"][0].sum() / volume.sum() - 1) < 0.01, "project")


def time_formats(side: int) -> Iterator[tuple[str, float]]:
    noise = np.random.default_rng(1).integers(0, 256, (side, side, side), np.uint8)
    for pixels, formats in ((noise, "tif nrrd mha nii nii.gz vtk mrc"), (noise.reshape(8 * side, -1), "png bmp")):
        tifffile.imwrite("in.tif", pixels)
        run("filter median in.tif expected.tif --radius 1 --overwrite", 1)
        for extension in formats.split():
            run(f"filter median in.tif copy.{extension} --radius 0 --overwrite", 1)
            yield (
                f"filter, {extension}",
                run(f"filter median copy.{extension} out.{extension} --radius 1 --overwrite")[0],
            )
            run(f"filter median out.{extension} back.tif --radius 0 --overwrite", 1)
            for name in ("copy", "out"):
                os.remove(f"{name}.{extension}")
            back = tifffile.imread("back.tif")
            # ITK reads a grey BMP as RGB.
            require(
                np.array_equal(back[..., 0] if extension == "bmp" else back, tifffile.imread("expected.tif")), extension
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("side", type=int, help="of the larger cube, a multiple of 8")
    parser.add_argument("--folder", default="/dev/shm", help="where the files go")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        sides = (round(arguments.side / 10 ** (1 / 3) / 8) * 8, arguments.side)
        small, large = ([*time_scan_commands(side), *time_formats(side)] for side in sides)
        print(f"{'seconds at':20}{sides[0]:8}{sides[1]:8}")
        for (name, first), (_, second) in zip(small, large, strict=True):
            print(f"{name:20}{first:8.2f}{second:8.2f}")


if __name__ == "__main__":
    main()
