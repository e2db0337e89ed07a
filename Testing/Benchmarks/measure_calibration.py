"""Measures how well `lamino align --motion --level` calibrates seeded scans of unsteady, leaning samples.

Needs h5py, and `lamino` on the PATH. The scans follow docs/geometry.md and share no code with the library. Every other
sample is wider than the detector, and all have Poisson noise and stripes.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import h5py
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.floating]
Random: TypeAlias = np.random.Generator


def blur(image: Array, sigma: float) -> Array:
    squares = np.fft.fftfreq(len(image))[:, None] ** 2 + np.fft.rfftfreq(len(image)) ** 2
    return np.fft.irfft2(np.fft.rfft2(image) * np.exp(-2 * (np.pi * sigma) ** 2 * squares))


def draw_traces(random: Random, side: int) -> Array:
    image = np.zeros((side, side))
    for x, y in random.integers(0, side, (side * side // 900, 2)):
        dx, dy = random.permutation([random.integers(2, 6), random.integers(10, 90)])
        image[y : y + dy, x : x + dx] = 1
    return blur(image, 0.7)


def draw_tissue(random: Random, side: int) -> Array:
    waves = blur(random.normal(size=(side, side)), random.uniform(2, 5))
    return blur(np.exp(-8 * (waves / waves.std()) ** 2), 0.7)


def draw_grains(random: Random, side: int) -> Array:
    return blur(blur(40.0 * (random.random((side, side)) < 0.002), random.uniform(1, 2.5)).clip(0, 1), 0.7)


def draw_pads(random: Random, side: int) -> Array:
    """A regular grid, with one in five missing."""
    pitch = int(random.integers(9, 17))
    image = np.zeros((side, side))
    image[::pitch, ::pitch] = random.random(image[::pitch, ::pitch].shape) < 0.8
    spots = blur(image, pitch / 6)
    return blur(1.0 * (spots > 0.4 * spots.max()), 0.7)


def draw_fibres(random: Random, side: int) -> Array:
    """A felt of long, bent threads."""
    image = np.zeros((side, side))
    for start in random.random((side * side // 2500, 2)) * side:
        heading = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.02, 300))
        x, y = (start + np.cumsum(np.c_[np.cos(heading), np.sin(heading)] / 2, 0)).astype(int).T % side
        image[y, x] = 2.5
    return blur(image, random.uniform(0.8, 1.6))


def draw_plates(random: Random, side: int) -> Array:
    """Large islands with nothing in them, as the copper planes of a board."""
    return blur(1.0 * (blur(random.normal(size=(side, side)), random.uniform(6, 12)) > 0), 0.7)


def draw_coils(random: Random, side: int) -> Array:
    image = np.zeros((side, side))
    radii = np.hypot(*(np.indices((64, 64)) - 31.5))
    for x, y in random.integers(0, side - 64, (side * side // 3000, 2)):
        image[y : y + 64, x : x + 64] += (radii < random.uniform(8, 32)) * (radii % random.uniform(5, 9) < 2.5)
    return blur(image.clip(0, 1), 0.7)


KINDS: dict[str, Callable[[Random, int], Array]] = {
    "traces": draw_traces,
    "tissue": draw_tissue,
    "grains": draw_grains,
    "pads": draw_pads,
    "fibres": draw_fibres,
    "plates": draw_plates,
    "coils": draw_coils,
}


def look_up(image: Array, x: Array, y: Array) -> Array:
    """Bilinear, about the image's middle, and repeated without end."""
    side = len(image)
    x, y = x + side / 2, y + side / 2
    left, top = np.floor(x).astype(int), np.floor(y).astype(int)
    upper, lower = (
        image[row % side, left % side] * (1 - x + left) + image[row % side, (left + 1) % side] * (x - left)
        for row in (top, top + 1)
    )
    return np.asarray(upper + (y - top) * (lower - upper))


@dataclass
class Trial:
    seed: int
    width: int
    kind: str
    """One of KINDS, or tomography of small "balls" or large "bodies", over a half turn in one of three scans."""

    def __post_init__(self) -> None:
        random = self.random = np.random.default_rng(self.seed)
        self.is_upright, self.is_wide = self.kind not in KINDS, self.seed % 2 == 1
        self.height = int(self.width * random.uniform(0.65, 1))
        self.angles = np.linspace(0, 2 * np.pi, int(self.width * random.uniform(1.2, 2)), endpoint=False)
        self.tilt, self.roll = random.uniform(20, 62) * random.choice([-1, 1]), random.uniform(-1, 1)
        self.center = self.width * random.uniform(0.42, 0.58)
        self.source = self.width * random.uniform(2.5, 8) if self.seed % 3 == 2 else 0
        self.lean = 5 * random.random() ** 0.5 * np.cos(random.uniform(0, 7) + np.array([0, np.pi / 2]))
        if self.is_upright:
            self.tilt, self.lean = 0, np.zeros(2)
            self.angles /= 1 if self.seed % 3 else 2
        self.photons = 10 ** random.uniform(3, 4.5)
        slow = np.stack([self.angles / np.pi, *(np.sin(k * self.angles + random.uniform(0, 7)) for k in (2, 3))], 1)
        drift = slow @ random.normal(size=(3, 2))
        self.shifts = drift / np.ptp(drift, axis=0) * random.uniform(0, 10)
        self.shifts += random.normal(0, random.uniform(0.2, 3), drift.shape)
        is_still = self.kind == "bodies" and self.seed % 5 == 0
        self.shifts = self.leave_out_translation(self.shifts * (not is_still), and_center=True)

    def get_axes(self) -> Array:
        """For each view, the detector's rows and columns, and the direction to the source."""
        tilt, roll, cos, sin = np.radians(self.tilt), np.radians(self.roll), np.cos(self.angles), np.sin(self.angles)
        a, t, z = np.stack([cos, -sin, 0 * cos], 1), np.stack([sin, cos, 0 * cos], 1), np.eye(3)[2]
        b, w = z * np.cos(tilt) - t * np.sin(tilt), t * np.cos(tilt) + z * np.sin(tilt)
        return np.stack([a * np.cos(roll) - b * np.sin(roll), a * np.sin(roll) + b * np.cos(roll), w], 1)

    def leave_out_translation(self, shifts: Array, and_center: bool = False) -> Array:
        moves = np.c_[self.get_axes()[:, :2].reshape(-1, 3), np.tile([and_center, 0], len(shifts))]
        return np.asarray(shifts - (moves @ np.linalg.lstsq(moves, shifts.ravel(), rcond=None)[0]).reshape(-1, 2))

    def draw_sheets(self) -> list[tuple[float, Array]]:
        side, count = 4 * self.width, self.random.integers(1, 5)
        heights = self.width * (self.random.uniform(-0.06, 0.06) + self.random.uniform(-0.07, 0.07, count))
        inside = np.hypot(*(np.indices((side, side)) - side / 2)) < (np.inf if self.is_wide else 0.36 * self.width)
        outline = blur(1.0 * inside, 0.7)
        return [(z, 0.08 * outline * (0.4 + KINDS[self.kind](self.random, side))) for z in heights]

    def cross_sheets(self, sheets: list[tuple[float, Array]], points: Array, rays: Array) -> Array:
        integrals = 0 * points[..., 0]
        for z, image in sheets:
            hits = points + rays * ((z - points[..., 2:]) / rays[..., 2:])
            is_near = self.is_wide or np.hypot(hits[..., 0], hits[..., 1]) < self.width
            integrals += is_near * look_up(image, hits[..., 0], hits[..., 1])
        return np.asarray(integrals / abs(rays[..., 2]))

    def draw_balls(self) -> Array:
        """Rows of x, y, z and radius."""
        count, reach = (400, 0.8) if self.is_wide else (80, 0.3)
        places = reach * self.random.random(count) ** 0.5 * np.exp(2j * np.pi * self.random.random(count))
        heights, radii = self.random.uniform(-0.5, 0.5, count), self.random.uniform(0.015, 0.05, count)
        return self.width * np.stack([places.real, places.imag, heights, radii], 1)

    def cross_balls(self, balls: Array, points: Array, rays: Array) -> Array:
        integrals = 0 * points[..., 0]
        steps = np.stack([points[0, 1] - points[0, 0], points[1, 0] - points[0, 0]])
        scales = 1 / (1 - balls[:, :3] @ np.cross(*steps) / self.source) if self.source else np.ones(len(balls))
        pixels = (balls[:, :3] * scales[:, None] - points[0, 0]) @ steps.T
        for ball, (u, v), reach in zip(balls, pixels.astype(int), (balls[:, 3] * scales + 4).astype(int), strict=True):
            box = np.s_[max(v - reach, 0) : max(v + reach, 0), max(u - reach, 0) : max(u + reach, 0)]
            offsets = ball[:3] - points[box]
            squares = (offsets**2).sum(-1) - (offsets * rays[box]).sum(-1) ** 2
            integrals[box] += 4 / self.width * np.sqrt(np.maximum(ball[3] ** 2 - squares, 0))
        return np.asarray(integrals)

    def draw_bodies(self) -> list[tuple[Array, Array]]:
        """The middles of a few ellipsoids, and the maps that turn them into unit balls."""
        reach, bodies = self.width * (0.8 if self.is_wide else 0.33), []
        for _ in range(self.random.integers(1, 7)):
            radii = reach * self.random.uniform(0.25, 0.6, 3)
            middle = (reach - radii.max()) * self.random.uniform(-0.7, 0.7, 3)
            bodies.append((middle, np.linalg.qr(self.random.normal(size=(3, 3)))[0] / radii))
        return bodies

    def cross_bodies(self, bodies: list[tuple[Array, Array]], points: Array, rays: Array) -> Array:
        integrals = 0 * points[..., 0]
        for middle, to_ball in bodies:
            starts, steps = (points - middle) @ to_ball, rays @ to_ball
            along, squares = (starts * steps).sum(-1), (steps**2).sum(-1)
            integrals += np.sqrt(np.maximum(along**2 - squares * ((starts**2).sum(-1) - 1), 0)) / squares
        return np.asarray(integrals * 2 / self.width)

    def write(self, path: Path) -> None:
        (cos_x, cos_y), (sin_x, sin_y) = np.cos(np.radians(self.lean)), np.sin(np.radians(self.lean))
        about_y = np.array([[cos_y, 0, sin_y], [0, 1, 0], [-sin_y, 0, cos_y]])
        frame = about_y @ np.array([[1, 0, 0], [0, cos_x, -sin_x], [0, sin_x, cos_x]])
        if self.kind == "balls":
            cross = partial(self.cross_balls, self.draw_balls())
        elif self.kind == "bodies":
            cross = partial(self.cross_bodies, self.draw_bodies())
        else:
            cross = partial(self.cross_sheets, self.draw_sheets())
        v, u = np.indices((self.height, self.width))[..., None]
        gains = 1 + 0.03 * self.random.normal(size=self.width) * (self.random.random(self.width) < 0.1)
        gains = gains + 0.003 * self.random.normal(size=(self.height, self.width))
        views = []
        for (across, down, beam), (du, dv) in zip(self.get_axes() @ frame, self.shifts, strict=True):
            points = (u - self.center - du) * across + (v - (self.height - 1) / 2 - dv) * down
            rays = beam - points / self.source if self.source else beam + 0 * points
            integrals = cross(points, rays / np.linalg.norm(rays, axis=-1, keepdims=True))
            views.append(self.random.poisson(self.photons * gains * np.exp(-integrals)))
        with h5py.File(path, "w") as file:
            file["exchange/data"], file["exchange/theta"] = np.array(views, "u2"), np.degrees(self.angles)
            file["exchange/data_white"] = np.full((1, self.height, self.width), self.photons, "u2")

    def measure(self, folder: Path) -> list[float]:
        """The errors of the shifts, lean, centre, tilt and roll, the first two's uncertainties, and the seconds."""
        scan, table = folder / f"{self.kind}-{self.seed}-{self.width}.h5", folder / f"{self.seed}.txt"
        if not scan.exists():
            self.write(scan)
        guess = self.tilt and self.tilt + np.random.default_rng(self.seed).uniform(-2, 2)
        cone = f"--source-to-axis {self.source} --source-to-detector {self.source}" if self.source else ""
        words = f"lamino align {scan} --tilt {guess} {cone} --motion --json --overwrite --save-shifts {table}"
        words += "" if self.is_upright else " --level"
        start = time.perf_counter()
        run = subprocess.run(words.split(), stdout=subprocess.PIPE)
        seconds = time.perf_counter() - start
        if run.returncode != 0:
            return [np.inf] * 7 + [seconds]
        found = json.loads(run.stdout)
        miss = self.leave_out_translation(np.loadtxt(table) + [found["center"] - self.center, 0] - self.shifts)
        lean = np.hypot(*(self.lean - [found.get("rotate_x", 0), found.get("rotate_y", 0)]))
        axis = [abs(found[name] - getattr(self, name)) for name in ("center", "tilt", "roll")]
        stated = [
            max(value or np.inf for value in found["shifts_uncertainty"]),
            np.hypot(*(found.get(f"rotate_{name}_uncertainty", 0) for name in "xy")),
        ]
        return [np.sqrt(np.mean(miss**2)), lean, *axis, *stated, seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--count", type=int, default=36)
    parser.add_argument("--widths", type=int, nargs="+", default=[128, 192, 256, 384, 160])
    parser.add_argument("--folder", type=Path, help="keeps the scans there for the next run")
    parser.add_argument("--kinds", nargs="+", choices=[*KINDS, "balls", "bodies"], default=list(KINDS))
    parser.add_argument("--jobs", type=int, default=1, help="scans at a time")
    arguments = parser.parse_args()
    limits = np.array([0.1, 0.1, 0.25, 0.2, 0.1])
    errors = []
    print(f"{'':41}  shifts    lean  centre    tilt    roll  stated  stated seconds")
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    widths, kinds = arguments.widths, arguments.kinds
    trials = [Trial(seed, widths[seed % len(widths)], kinds[seed // 2 % len(kinds)]) for seed in seeds]
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(arguments.jobs) as pool:
        measure = partial(Trial.measure, folder=arguments.folder or Path(folder))
        for trial, row in zip(trials, pool.map(measure, trials), strict=True):
            errors.append(row)
            shape = f"{'wide' if trial.is_wide else '':5}{'cone' if trial.source else '':5}{trial.tilt:4.0f}"
            figures = "".join(f"{error:8.3f}" for error in errors[-1])
            print(f"{trial.seed:5} {trial.kind:7}{trial.width:4} {shape}{trial.photons:9.0f}{figures}", flush=True)
    shares = (np.array(errors)[:, :5] <= limits).mean(0)
    for label, values in [("median", np.median(errors, 0)), ("limit", limits), ("share within it", shares)]:
        print(f"{label:41}" + "".join(f"{value:8.3f}" for value in values))
    if any(row[index] > max(0.1, 4 * row[5 + index]) for row in errors for index in (0, 1)):
        raise SystemExit("Some results are far less certain than stated.")
    # Large bodies do not decide a slow drift, and only have to say so.
    if shares.min() < 0.9 and "bodies" not in kinds:
        raise SystemExit("Fewer than 90% are within a limit.")


if __name__ == "__main__":
    main()
