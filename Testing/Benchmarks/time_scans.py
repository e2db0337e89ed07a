"""Times `lamino reconstruct` from file to file for each reader, correction, weight and way to find the axis.

Needs h5py and tifffile, and `lamino` on the PATH. Each figure is the whole process, the best of its runs. Each volume
is checked against that of the baseline, a plain Data Exchange file with a given centre.
"""

import argparse
import os
import subprocess
import tempfile
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import h5py
import numpy as np
import tifffile

RIGHT_CENTER = 50
REFERENCES = "--flats tiff/flats --darks tiff/darks --angle-range 0,360"
# The options, and how far the volume may be from the plain one.
CASES = {
    "plain": ("plain.h5", 0.0),
    "NXtomo": ("virtual.nx", 0.0),
    "gzip": ("gzip.h5", 0.0),
    "TIFF-folder": ("tiff --angle-range 0,360", 0.0),
    "TIFF-pages": (f"pages.tif {REFERENCES}", 0.0),
    "NRRD": (f"stack.nrrd {REFERENCES}", 0.0),
    "zingers": ("plain.h5 --zingers 0.2", 0.01),
    "rings-mean": ("plain.h5 --rings mean", 0.05),
    "rings-sort": ("plain.h5 --rings sort", 0.05),
    "Paganin": ("plain.h5 --paganin 0.1 --energy 20 --propagation-distance 1e5 --pixel-size 1", 0.001),
    "no-survey": ("plain.h5 --offset 0,0,0", 0.0),
    "offset-axis": ("plain.h5 --columns {cut},{width} --size {width},{width},{depth}", 0.05),
    "wedge": ("wedge.h5", 0.05),
    "center-auto": ("plain.h5 --center auto", 0.0),
    "align": ("plain.h5 --center auto --align --tilt 32", 0.01),
    "sweep": ("plain.h5 --parameter center --range {first},{last},0.5 --slice 0.5", 1e-5),
}


def write_forms() -> None:
    with h5py.File("plain.h5") as file:
        parts = {name: file["exchange"][name][:] for name in ("data_dark", "data_white", "data")}
        angles = file["exchange/theta"][:]
    views = parts["data"]
    with ThreadPoolExecutor(os.cpu_count()) as pool, h5py.File("gzip.h5", "w") as file:
        file["exchange/theta"] = angles
        for (name, frames), folder in zip(parts.items(), ("darks", "flats", "radios"), strict=True):
            stored = file.create_dataset(
                f"exchange/{name}", frames.shape, "u2", chunks=(1, *frames.shape[1:]), compression="gzip"
            )
            for index, chunk in enumerate(pool.map(lambda frame: zlib.compress(frame, 1), frames)):
                stored.id.write_direct_chunk((index, 0, 0), chunk)
            Path("tiff", folder).mkdir(parents=True)
            list(pool.map(tifffile.imwrite, (f"tiff/{folder}/{index}.tif" for index in range(len(frames))), frames))
    with h5py.File("wedge.h5", "w") as file:
        for name, frames in {**parts, "theta": angles}.items():
            file[f"exchange/{name}"] = frames[angles < 320] if name in ("data", "theta") else frames
    tifffile.imwrite("pages.tif", views)
    with open("stack.nrrd", "wb") as stack:
        sizes = " ".join(map(str, views.shape[::-1]))
        stack.write(f"NRRD0004\ntype: ushort\ndimension: 3\nsizes: {sizes}\nendian: little\nencoding: raw\n\n".encode())
        stack.write(views)

    keys = np.repeat([2, 1, 0], [len(frames) for frames in parts.values()])
    layout = h5py.VirtualLayout((len(keys), *views.shape[1:]), "u2")
    start = 0
    for name, frames in parts.items():
        layout[start : start + len(frames)] = h5py.VirtualSource("plain.h5", f"exchange/{name}", frames.shape)
        start += len(frames)
    with h5py.File("virtual.nx", "w") as file:
        file.create_group("entry/instrument/detector").create_virtual_dataset("data", layout)
        file["entry/instrument/detector/image_key"] = keys
        file["entry/sample/rotation_angle"] = angles


def reconstruct(options: str, width: int) -> float:
    """A sweep has 100 centres."""
    subprocess.run(["rm", "-rf", "slices"], check=True)
    center = (width - 1) / 2
    first = center - 0.5 * RIGHT_CENTER
    command = ["lamino", "sweep" if "--range" in options else "reconstruct", "--config", "common.toml"]
    Path("common.toml").write_text(f'quiet = true\ntilt = 30\ncenter = {center}\noutput = "slices/"\n')
    start = time.perf_counter()
    command += options.format(first=first, last=first + 49.5, width=width, cut=width // 5, depth=width // 4).split()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("width", type=int, help="the number of columns, rows and views")
    parser.add_argument("--folder", default="/dev/shm", help="where the files go")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        width = arguments.width
        subprocess.run(f"lamino simulate plain.h5 --quiet --width {width} --views {width}".split(), check=True)
        write_forms()
        for name, (options, tolerance) in CASES.items():
            seconds = min(reconstruct(options, width) for _ in range(arguments.runs))
            middle = tifffile.imread(f"slices/slice_{RIGHT_CENTER if name == 'sweep' else width // 8:05}.tif")
            if name == "plain":
                baseline, expected = seconds, middle
            # Under tilt, an offset axis changes the ghosts between the balls.
            where = expected > (expected.max() / 2 if name == "offset-axis" else -np.inf)
            error = np.linalg.norm((middle - expected)[where]) / np.linalg.norm(expected[where])
            print(f"{name:12}{seconds:7.2f} s {seconds / baseline - 1:+6.0%}  differs by {error:.1e}", flush=True)
            if not error <= tolerance:
                raise SystemExit("That volume is wrong.")


if __name__ == "__main__":
    main()
