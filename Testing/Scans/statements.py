"""Writes what a scan's file states about its instrument, and reads what `lamino info` makes of it."""

import h5py
from conftest import info, replace_dataset

DETECTOR = "instrument/detector"


def state(name, fields, **attributes):
    """Paths start in the NXtomo entry, or at the root. A value may come with its unit."""
    for path, value in fields.items():
        path = path if path.startswith("/") else f"entry0007/{path}"
        value, unit = value if isinstance(value, tuple) else (value, None)
        replace_dataset(name, path, value)
        with h5py.File(name, "a") as file:
            file[path].attrs.update({"units": unit} if unit else {})
    if attributes:
        with h5py.File(name, "a") as file:
            file["entry0007"].attrs.update(attributes)
    return name


def notes(arguments):
    return " ".join(info(arguments)["notes"])


def pixel_sizes(group, size):
    return {f"{group}/{axis}_pixel_size": (size, "um") for axis in "xy"}
