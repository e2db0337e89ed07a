"""Exact line integrals through simple samples, by the formulas of docs/geometry.md and none of the library's code."""

import re
import tomllib
from dataclasses import dataclass, field

import h5py
import numpy as np
from conftest import read_volume, run, succeed


@dataclass
class Setup:
    width: int
    height: int
    angles: np.ndarray = field(default_factory=lambda: np.arange(180) * 2.0)
    tilt: float = 0
    center: float | None = None
    roll: float = 0
    cone: tuple[float, float] | None = None
    shifts: np.ndarray | float = 0
    pitch: float = 0
    yaw: float = 0

    def __post_init__(self):
        self.center = (self.width - 1) / 2 if self.center is None else self.center

    @property
    def beam(self):
        cone = " --source-to-axis {} --source-to-detector {}".format(*self.cone) if self.cone else ""
        lean = f" --detector-pitch {self.pitch} --detector-yaw {self.yaw}" if self.pitch or self.yaw else ""
        return f"--tilt {self.tilt} --roll {self.roll}{cone}{lean}"

    def get_axes(self):
        """The unit vectors a, b and w of each view."""
        phi, tilt = np.radians(self.angles), np.radians(self.tilt)
        a, t = np.c_[np.cos(phi), -np.sin(phi), 0 * phi], np.c_[np.sin(phi), np.cos(phi), 0 * phi]
        z = np.array([0, 0, 1])
        return a, z * np.cos(tilt) - t * np.sin(tilt), t * np.cos(tilt) + z * np.sin(tilt)

    def get_vectors(self):
        """ASTRA's four for each view."""
        a, b, w = self.get_axes()
        pitch, yaw, roll = np.radians([self.pitch, self.yaw, self.roll])
        a, ahead = a * np.cos(yaw) + w * np.sin(yaw), w * np.cos(yaw) - a * np.sin(yaw)
        b = b * np.cos(pitch) + ahead * np.sin(pitch)
        across, down = a * np.cos(roll) - b * np.sin(roll), a * np.sin(roll) + b * np.cos(roll)
        du, dv = (np.zeros((len(w), 2)) + self.shifts).T[..., None]
        middle = ((self.width - 1) / 2 - self.center - du) * across - dv * down
        if self.cone:
            return np.stack([self.cone[0] * w, middle + (self.cone[0] - self.cone[1]) * w, across, down], 1)
        return np.stack([w, middle, across, down], 1)

    def project(self, sample, vectors=None):
        v, u = np.mgrid[: self.height, : self.width][..., None]
        views = []
        for first, middle, across, down in self.get_vectors() if vectors is None else vectors:
            points = middle + (u - (self.width - 1) / 2) * across + (v - (self.height - 1) / 2) * down
            rays = first + 0 * points
            if self.cone:
                points, rays = rays, first - points
            views.append(sample(points, rays / np.linalg.norm(rays, axis=-1, keepdims=True)))
        return np.array(views)

    def write(self, views, name="p.h5", noise=0):
        """Gives the command's arguments, but for the centre."""
        with h5py.File(name, "w") as file:
            file["exchange/data"] = (views + np.random.default_rng(0).normal(0, noise, views.shape)).astype("f4")
            file["exchange/theta"] = self.angles
        return f"{name} --line-integrals {self.beam}"

    def scan(self, sample, name="p.h5", noise=0):
        return f"{self.write(self.project(sample), name, noise)} --center {self.center}"


def balls(*rows):
    """Rows of x, y, z, radius and attenuation."""

    def sample(points, rays):
        total = 0
        for *middle, radius, attenuation in rows:
            to_middle = middle - points
            squared_distance = (to_middle**2).sum(-1) - (to_middle * rays).sum(-1) ** 2
            total = total + 2 * attenuation * np.sqrt(np.maximum(radius**2 - squared_distance, 0))
        return total

    return sample


def lumps(reach):
    """Three large, smooth ellipsoids within `reach` of the axis."""

    def sample(points, rays):
        total = 0
        for middle, radii, turn in [
            (0.3, (0.6, 0.3, 0.5), 20),
            (-0.4j, (0.25, 0.55, 0.7), 75),
            (-0.4, (0.5, 0.3, 1), 130),
        ]:
            to_ball = rotate(0, 0, turn) / radii
            start, step = (points / reach - [middle.real, middle.imag, 0]) @ to_ball, rays @ to_ball
            along, square = (start * step).sum(-1), (step**2).sum(-1)
            total = total + np.sqrt(np.maximum(along**2 - square * ((start**2).sum(-1) - 1), 0)) / square
        return total

    return sample


def rotate(rx, ry, rz=0):
    """The matrix of a rotation in degrees."""
    (cx, cy, cz), (sx, sy, sz) = np.cos(np.radians([rx, ry, rz])), np.sin(np.radians([rx, ry, rz]))
    about_z, about_y = [[cz, -sz, 0], [sz, cz, 0], [0, 0, 1]], [[cy, 0, sy], [0, 1, 0], [-sy, 0, cy]]
    return np.array(about_z) @ about_y @ [[1, 0, 0], [0, cx, -sx], [0, sx, cx]]


def lean(sample, frame, height=0):
    """The columns of `frame` are the sample's own axes."""
    return lambda points, rays: sample((points - [0, 0, height]) @ frame, rays @ frame)


def grains(count, reach, seed, heights=(-2, 2)):
    random = np.random.default_rng(seed)
    places = reach * np.sqrt(random.random(count)) * np.exp(2j * np.pi * random.random(count))
    return [(at.real, at.imag, random.uniform(*heights), random.uniform(2, 3.5), 0.03) for at in places]


class Laminate:
    """Sheets of random waves in a uniform layer. It has no edge."""

    def __init__(self, heights, thickness, seed=0):
        random = np.random.default_rng(seed)
        self.heights, self.thickness = heights, thickness
        waves = random.uniform(0.15, 0.9, (len(heights), 16)) * np.exp(2j * np.pi * random.random((len(heights), 16)))
        self.waves, self.phases = np.stack([waves.real, waves.imag], 1), random.uniform(0, 7, waves.shape)

    def get_sheet(self, index, xy):
        return 0.03 + 0.005 * np.cos((xy @ self.waves[index] + self.phases[index]).astype("f4")).sum(-1)

    def __call__(self, points, rays):
        total = 0.004 * self.thickness
        for index, z in enumerate(self.heights):
            total = total + self.get_sheet(index, (points + rays * (z - points[..., 2:]) / rays[..., 2:])[..., :2])
        return total / abs(rays[..., 2])

    def correlate(self, index, image):
        """Of a slice about the axis with a sheet."""
        y, x = np.indices(image.shape) - (len(image) - 1) / 2
        return np.corrcoef(image.ravel(), self.get_sheet(index, np.stack([x, y], -1)).ravel())[0, 1]


def crop(volume, side):
    first = (volume.shape[-1] - side) // 2
    return volume[..., first : first + side, first : first + side]


def make_volume(arguments):
    succeed(f"reconstruct {arguments} -o v.h5 --overwrite")
    return read_volume("v.h5")


def read_derived(name="v.h5"):
    return tomllib.loads(succeed(f"info --record {name}"))["derived"]


def make_doubtful_volume(arguments, doubt):
    """Expects a warning that holds `doubt`, in spite of --quiet, and the same ones in the record."""
    result = run(f"reconstruct {arguments} -o v.h5 --overwrite --quiet")
    assert (result.returncode, result.stdout) == (0, ""), result.stderr
    assert doubt in result.stderr
    recorded = [re.sub("`(.*?)`", r"--\1", warning) for warning in read_derived()["warnings"]]
    assert sorted(result.stderr.splitlines()) == sorted(f"lamino: warning: {warning}" for warning in recorded)
    return read_volume("v.h5")
