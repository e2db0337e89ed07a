"""Times `lamino reconstruct --align --motion --level`, and FBP with a detector that is parallel to the board.

Needs h5py, and `lamino` on the PATH. What the first finds is checked against the simulation, and the second against
the value of a ball.
"""

import argparse
import os
import subprocess
import tempfile
import time
import tomllib

import h5py
import numpy as np
from numpy.typing import NDArray

# Views, rows, columns and slices.
WORKLOADS = {"tiny": (120, 64, 96, 24), "XS": (256, 256, 256, 64), "M": (1024, 1024, 1024, 256)}
WORKLOADS["L"] = (2048, 1024, 2048, 512)
TILT, LEAN = 30, (2, -3, 0)


def lamino(words: str) -> str:
    return subprocess.run(["lamino", *words.split()], check=True, stdout=subprocess.PIPE, text=True).stdout


def time_best(words: str, runs: int) -> float:
    seconds = []
    for _ in range(runs):
        subprocess.run(["rm", "-f", "v.h5"], check=True)
        start = time.perf_counter()
        print(lamino(f"reconstruct scan.h5 -o v.h5 --quiet {words}"), end="")
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def get_axes(views: int) -> list[NDArray[np.float64]]:
    """The a, b and w of each view."""
    phi, tilt = np.arange(views) * 2 * np.pi / views, np.radians(TILT)
    a, t, z = np.c_[np.cos(phi), -np.sin(phi), 0 * phi], np.c_[np.sin(phi), np.cos(phi), 0 * phi], np.eye(3)[2]
    return [a, z * np.cos(tilt) - t * np.sin(tilt), t * np.cos(tilt) + z * np.sin(tilt)]


def time_calibration(name: str, more: str, runs: int) -> None:
    views, height, width, slices = WORKLOADS[name]
    center = width / 2 + 4.3
    lamino(
        f"simulate scan.h5 --overwrite --phantom board --sample-scale 1.8 --views {views} --width {width} "
        f"--height {height} --tilt {TILT} --center {center} --photons 5000 --stripes 0.05 --jitter 1.5 --drift 5 "
        f"--lean {','.join(map(str, LEAN))} --save-shifts true.txt"
    )
    size = f"--size {width},{width},{slices}"
    plain = time_best(f"{size} --tilt {TILT} --center {center}", runs)
    seconds = time_best(f"{size} --tilt {TILT + 1} --align --motion --level {more}", runs)
    record = tomllib.loads(lamino("info --record v.h5"))
    miss = (np.array(record["found-shifts"]) + [record["center"] - center, 0] - np.loadtxt("true.txt")).ravel()
    moves = np.stack(get_axes(views)[:2], 1).reshape(-1, 3)
    shifts = np.sqrt(np.mean((miss - moves @ np.linalg.lstsq(moves, miss, rcond=None)[0]) ** 2))
    angles = np.abs(np.subtract([record["tilt"], record["roll"], *record["rotate"]], [TILT, 0, *LEAN])).max()
    print(f"{name}: {seconds:.2f} s against {plain:.2f} s, errors of {shifts:.3f} pixels and {angles:.3f} degrees")
    if not (shifts < 0.1 and angles < 0.2):
        raise SystemExit("That calibration is wrong.")


def time_detector(name: str, runs: int) -> None:
    views, height, width, slices = WORKLOADS[name]
    distance, radius = 4 * width, height / 16
    a, b, w = get_axes(views)
    v, u = np.ogrid[-int(3 * radius) : int(3 * radius), -int(3 * radius) : int(3 * radius)]
    seconds: list[float] = []
    for steps in ([a, b], [np.eye(3)[0] + 0 * a, np.eye(3)[1] + 0 * a]):
        with h5py.File("scan.h5", "w") as file:
            file["exchange/data_white"] = np.full((1, height, width), 50000, "u2")
            file["exchange/theta"] = np.arange(views) * 360 / views
            data = file.create_dataset("exchange/data", (views, height, width), "u2")
            frame = np.full((height, width), 50000, "u2")
            for view in range(views):
                points = (u + 0.5)[..., None] * steps[0][view] + (v + 0.5)[..., None] * steps[1][view]
                rays = distance * w[view] - points
                squares = (points**2).sum(-1) - (points * rays).sum(-1) ** 2 / (rays**2).sum(-1)
                frame[v + height // 2, u + width // 2] = 50000 * np.exp(
                    -np.sqrt(np.maximum(1 - squares / radius**2, 0))
                )
                data[view] = frame
        np.savetxt("vectors.txt", np.concatenate([distance * w, 0 * w, *steps], 1))
        cone = f"--tilt {TILT} --center {(width - 1) / 2} --source-to-axis {distance} --source-to-detector {distance}"
        seconds.append(
            time_best(f"--size {width},{width},{slices} {'--vectors vectors.txt' if seconds else cone}", runs)
        )
        with h5py.File("v.h5") as file:
            value = file["exchange/data"][slices // 2, width // 2, width // 2] * 2 * radius
        if not abs(value / np.cos(np.radians(TILT)) - 1) < 0.05:
            raise SystemExit("That volume is wrong.")
    print(f"{name}: {seconds[1]:.2f} s with the detector parallel to the board, against {seconds[0]:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+", choices=WORKLOADS)
    parser.add_argument("--folder", default="/dev/shm", help="where the files go")
    parser.add_argument("--runs", type=int, default=2, help="each figure is the best of these")
    parser.add_argument("--timings", action="store_true", help="print where each calibration's time went")
    parser.add_argument("--only", choices=["calibration", "detector"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as folder:
        os.chdir(folder)
        for name in arguments.workloads:
            if arguments.only != "detector":
                time_calibration(name, "--timings" * arguments.timings, arguments.runs)
            if arguments.only != "calibration":
                time_detector(name, arguments.runs)


if __name__ == "__main__":
    main()
