"""One small scan of a wide, noisy board, off the axis, as arrays and as a file."""

from functools import cache

import h5py
import numpy as np
from samples import Laminate, Setup

BOARD = Laminate([-4, 4], 12)
SETUP = Setup(64, 48, np.arange(120) * 3.0, 30, 33.2)
GEOMETRY = {"tilt": 30, "center": 33.2, "shape": (9, 30, 40)}
FLAGS = "--tilt 30 --center 33.2 --size 40,30,9"


@cache
def make_arrays():
    random = np.random.default_rng(0)
    flat, dark = random.uniform(9000, 11000, (48, 64)), random.uniform(90, 110, (48, 64))
    means = dark + flat * np.exp(-SETUP.project(BOARD)), [dark + flat] * 6, [dark] * 3
    views, flats, darks = (random.poisson(mean).astype("u2") for mean in means)
    return views, {"flats": flats, "darks": darks, "angles": SETUP.angles}


def write_scan(name="scan.h5"):
    views, others = make_arrays()
    with h5py.File(name, "w") as file:
        for key, values in zip(["data", "data_white", "data_dark", "theta"], [views, *others.values()], strict=True):
            file[f"exchange/{key}"] = values
    return name
