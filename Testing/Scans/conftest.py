"""Runs `lamino` from the PATH on scans that h5py and tifffile write."""

import json
import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile


def run(arguments, launcher=""):
    command = [*shlex.split(launcher), "lamino", *shlex.split(arguments)]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=200)


def find_module(name):
    return Path(shutil.which("lamino")).parents[1] / "lib" / name


def shim(**settings):
    """A launcher with the settings of FaultShim.cxx."""
    variables = [f"SHIM_{key.upper()}={value}" for key, value in settings.items()]
    return shlex.join(["env", f"LD_PRELOAD={find_module('liblamino_fault_shim.so')}", *variables])


def succeed(arguments, launcher="", warning=None):
    """Expects no warning, unless `warning` gives a part of one."""
    result = run(arguments, launcher)
    assert result.returncode == 0, result.stderr
    assert warning in result.stderr if warning else result.stderr == "", result.stderr
    return result.stdout


def refuse(arguments, cause, launcher=""):
    """Expects one line that holds `cause`, and no change to the folder."""
    before = sorted(os.listdir())
    result = run(arguments, launcher)
    assert result.returncode > 0
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1, result.stderr
    assert sorted(os.listdir()) == before
    return result.stderr


def refuse_scan(arguments, cause):
    refuse(f"reconstruct --tilt 30 -o refused.h5 {arguments}", cause)


def read_volume(name):
    if name.endswith("/"):
        return np.stack([tifffile.imread(path) for path in sorted(Path(name).iterdir())])
    if name.endswith(".tif"):
        return tifffile.imread(name)
    with h5py.File(name) as file:
        return file["exchange/data"][:]


def reconstruct(arguments, tilt=30, warning=None):
    succeed(f"reconstruct --tilt {tilt} -o v.h5 --overwrite {arguments}", warning=warning)
    return read_volume("v.h5")


def info(arguments):
    return json.loads(succeed(f"info --json {arguments}"))


def error(actual, expected):
    assert actual.shape == expected.shape
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected)


def disc(volume, radius=0.45):
    width = volume.shape[-1]
    y, x = np.mgrid[:width, :width] - (width - 1) / 2
    return volume[:, np.hypot(x, y) < radius * width]


def write_series(folder, frames, name="img_{}.tif", **options):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for index, frame in enumerate(frames):
        tifffile.imwrite(Path(folder) / name.format(index), frame, **options)


@dataclass
class Scan:
    views: np.ndarray
    flats: np.ndarray
    darks: np.ndarray
    angles: np.ndarray

    @staticmethod
    def simulate(options):
        succeed(f"simulate simulated.h5 --overwrite {options}")
        with h5py.File("simulated.h5") as file:
            return Scan(*(file["exchange"][name][:] for name in ("data", "data_white", "data_dark", "theta")))

    def line_integrals(self):
        dark = self.darks.mean(0)
        return -np.log((self.views - dark) / (self.flats.mean(0) - dark))

    def write_exchange(self, name="s.h5", **storage):
        with h5py.File(name, "w", userblock_size=storage.pop("userblock_size", 0)) as file:
            for part, frames in (("data", self.views), ("data_white", self.flats), ("data_dark", self.darks)):
                file.create_dataset(f"exchange/{part}", data=frames, **storage)
            file["exchange/theta"] = self.angles
        return name

    def write_folder(self, folder="scan", views="radios"):
        for part, frames in ((views, self.views), ("flats", self.flats), ("darks", self.darks)):
            write_series(f"{folder}/{part}", frames)
        return f"{folder} --angle-range 0,360"

    def interleave(self, after=None):
        """Frames, image_key_control and angles, with a spoilt frame in mid-scan and two alignment frames."""
        junk = self.darks[:1]
        after = self.flats if after is None else after
        parts = [(self.darks, 2), (self.flats, 1), (self.views[:7], 0), (junk, 3), (self.views[7:], 0)]
        parts += [(junk, -1), (junk, -1), (after, 1)]
        keys = np.concatenate([np.full(len(frames), key) for frames, key in parts])
        angles = np.full(len(keys), 77.0)
        angles[keys == 0] = self.angles
        return np.concatenate([frames for frames, _ in parts]), keys, angles

    def write_nxtomo(self, name="s.nx", entry_name="entry0007", after=None):
        """The groups, fields and links that the NXtomo application definition requires, and ESRF's extra key."""
        frames, keys, angles = self.interleave(after)
        with h5py.File(name, "a") as file:

            def add_group(path, nexus_class):
                file.create_group(path).attrs["NX_class"] = nexus_class
                return file[path]

            entry = add_group(entry_name, "NXentry")
            entry["definition"] = "NXtomo"
            add_group(f"{entry_name}/instrument", "NXinstrument")
            detector = add_group(f"{entry_name}/instrument/detector", "NXdetector")
            detector["data"] = frames
            detector["image_key"] = np.maximum(keys, 0)
            detector["image_key_control"] = keys
            sample = add_group(f"{entry_name}/sample", "NXsample")
            sample["name"] = "balls"
            sample["rotation_angle"] = np.radians(angles)
            sample["rotation_angle"].attrs["units"] = "rad"
            data = add_group(f"{entry_name}/data", "NXdata")
            for field in (detector["data"], detector["image_key"], sample["rotation_angle"]):
                data[Path(field.name).name] = h5py.SoftLink(field.name)
        return name


def write_line_integrals(views, name="p.h5"):
    with h5py.File(name, "w") as file:
        file["exchange/data"] = views.astype("f4")
        file["exchange/theta"] = np.arange(len(views)) * 360 / len(views)
    return f"{name} --line-integrals"


def replace_dataset(name, path, value):
    with h5py.File(name, "a") as file:
        if file.get(path, getlink=True) is not None:
            del file[path]
        if isinstance(value, h5py.VirtualLayout):
            file.create_virtual_dataset(path, value)
        elif value is not None:
            file[path] = value


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def scan():
    return Scan.simulate("--width 48 --height 36 --views 40")


@pytest.fixture
def expected(scan):
    return reconstruct("simulated.h5")


@pytest.fixture
def outside():
    if not os.environ.get("LAMINO_TEST_DATA"):
        pytest.skip("LAMINO_TEST_DATA is not set")
    return Path(os.environ["LAMINO_TEST_DATA"])
