import os
import shutil
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import error, info, reconstruct, refuse, refuse_scan, replace_dataset

FRAMES = "entry0007/instrument/detector/data"
PLUGINS = {
    "LZF": ({"compression": "lzf"}, "hdf5-plugin-lzf"),
    "LZ4": ({"compression": 32004}, "hdf5-filter-plugin"),
    "Blosc": ({"compression": 32001, "compression_opts": (0, 0, 0, 0, 5, 1, 1)}, "hdf5-filter-plugin-blosc-serial"),
    "bitshuffle": ({"compression": 32008, "compression_opts": (0, 2)}, "package bitshuffle"),
}


def test_every_storage_gives_the_same_volume(scan, expected):
    window = "--rows 5,30 --columns 3,41 --view-step 3"
    expected_window = reconstruct(f"simulated.h5 {window}")
    for storage in (
        {"userblock_size": 512},
        {"chunks": (1, 36, 48)},
        {"chunks": (1, 36, 48), "compression": "gzip"},
        {"chunks": (7, 10, 13), "compression": "gzip", "shuffle": True},
        {"chunks": (16, 1, 48), "compression": "gzip", "shuffle": True, "dtype": "f4"},
        {"compression": "gzip", "shuffle": True, "dtype": "i8"},
        {"compression": "gzip", "fletcher32": True},
        {"compression": "gzip", "dtype": ">u2"},
    ):
        assert error(reconstruct(scan.write_exchange(**storage)), expected) < 1e-6, storage
        assert error(reconstruct(f"s.h5 {window}"), expected_window) < 1e-6, storage


@pytest.mark.parametrize("method", PLUGINS)
def test_plugins_are_used_or_named(scan, expected, method, monkeypatch):
    storage, package = PLUGINS[method]
    assert error(reconstruct(scan.write_exchange(chunks=(2, 36, 48), **storage)), expected) == 0
    monkeypatch.setenv("HDF5_PLUGIN_PATH", os.getcwd())
    refuse_scan("s.h5", f"compressed with {method}")
    refuse_scan("s.h5", package)


def test_nxtomo_is_sorted_by_its_keys(scan, expected):
    assert error(reconstruct(scan.write_nxtomo()), expected) < 1e-6
    found = info("s.nx")
    assert [found[key] for key in ("views", "flats", "flat_sets", "darks", "ignored")] == [40, 32, 2, 16, 3]
    assert found["angles"] == {"count": 40, "first": 0, "last": 351, "min": 0, "max": 351, "step": 9}
    assert (found["width"], found["height"], found["type"], found["notes"]) == (48, 36, "uint16", [])


def test_nxtomo_gives_the_pixel_size(scan, expected):
    def set_size(group, value, unit, axes="xy"):
        for axis in axes:
            replace_dataset("s.nx", f"entry0007/{group}/{axis}_pixel_size", value)
            with h5py.File("s.nx", "a") as file:
                file[f"entry0007/{group}/{axis}_pixel_size"].attrs["units"] = unit

    scan.write_nxtomo()
    for value, unit in ((2.5e-6, "m"), (2.5, "µm"), (2.5, "microns"), (0.0025, "mm"), (2500, "nm")):
        set_size("instrument/detector", value, unit)
        assert info("s.nx")["pixel_size"] == pytest.approx(0.0025)
    assert error(reconstruct("s.nx") * 0.0025, expected) < 1e-5
    set_size("sample", 0.5, "um")
    assert info("s.nx")["pixel_size"] == pytest.approx(0.0005)
    set_size("sample", 0.6, "um", "y")
    assert info("s.nx")["pixel_height"] == pytest.approx(0.0006)
    assert info("s.nx --pixel-size 2")["pixel_size"] == 2
    set_size("sample", 0.5, "")
    assert info("s.nx")["pixel_size"] is None
    assert "no known unit" in info("s.nx")["notes"][0]


def test_one_of_several_entries_must_be_chosen(scan, expected):
    scan.write_nxtomo()
    scan.views = scan.views[::-1]
    scan.write_nxtomo(entry_name="entry0001")
    refuse_scan("s.nx", f"/{FRAMES}")
    assert error(reconstruct(f"s.nx --data-path {FRAMES}"), expected) < 1e-6


def test_datasets_of_another_layout_can_be_named(scan, expected):
    with h5py.File("s.h5", "w") as file:
        file["raw/images"], file["log/kind"], angles = scan.interleave()
        file["log/motor"] = angles
        file["log/of_views"] = scan.angles
    refuse_scan("s.h5", "--data-path")
    refuse_scan("s.h5 --data-path /raw/image", "has no dataset /raw/image")
    refuse_scan("s.h5 --data-path /raw/images --key-path /log/kind", "--angles-path")
    refuse_scan("s.h5 --data-path /raw/images --key-path /log/of_views", "40 keys for 91 frames")
    refuse_scan("s.h5 --data-path /raw/images --key-path /log/motor", "the key 77")
    for name in ("motor", "of_views"):
        volume = reconstruct(f"s.h5 --data-path /raw/images --key-path /log/kind --angles-path /log/{name}")
        assert error(volume, expected) < 1e-6


def test_external_links(scan, expected):
    Path("beamline/raw").mkdir(parents=True)
    with h5py.File("beamline/raw/frames.h5", "w") as file:
        file["frames"] = scan.interleave()[0]
    replace_dataset(scan.write_nxtomo("beamline/s.nx"), FRAMES, h5py.ExternalLink("raw/frames.h5", "frames"))
    assert error(reconstruct("beamline/s.nx"), expected) < 1e-6
    refuse("reconstruct beamline/s.nx --tilt 30 --overwrite -o beamline/raw/frames.h5", "the scan itself")
    os.remove("beamline/raw/frames.h5")
    refuse_scan("beamline/s.nx", "raw/frames.h5', which is missing")


@pytest.mark.parametrize("axis", [0, 1])
def test_virtual_datasets_never_give_fill_values(scan, expected, axis):
    frames = scan.interleave()[0]
    os.mkdir("beamline")

    def write_source(index, data):
        with h5py.File(f"beamline/part{index}.h5", "w") as file:
            file.create_dataset("frames", data=data, compression="gzip")

    def write_master(count):
        layout = h5py.VirtualLayout(frames.shape, frames.dtype)
        for index, place in enumerate(places[:count]):
            layout[place] = h5py.VirtualSource(f"part{index}.h5", "frames", frames[place].shape)
        replace_dataset("beamline/s.nx", FRAMES, layout)

    places = [(slice(None),) * axis + (part,) for part in (slice(0, 20), slice(20, 35), slice(35, None))]
    for index, place in enumerate(places):
        write_source(index, frames[place])
    scan.write_nxtomo("beamline/s.nx")
    write_master(2)
    refuse_scan("beamline/s.nx", "Was the scan aborted?")
    write_master(3)
    assert error(reconstruct("beamline/s.nx"), expected) < 1e-6
    write_source(1, frames[places[1]][:-1])
    refuse_scan("beamline/s.nx", "another shape")
    with h5py.File("beamline/part1.h5", "w") as file:
        file.create_dataset("frames", frames[places[1]].shape, frames.dtype, chunks=True)
    refuse_scan("beamline/s.nx", "never written")
    h5py.File("beamline/part1.h5", "w").close()
    refuse_scan("beamline/s.nx", "no such dataset")
    os.remove("beamline/part1.h5")
    refuse_scan("beamline/s.nx", "'part1.h5', which is missing")


def test_only_ignored_frames_may_be_unwritten(scan, expected):
    frames, keys, _ = scan.interleave()
    replace_dataset(scan.write_nxtomo(), FRAMES, None)
    with h5py.File("s.nx", "a") as file:
        stored = file.create_dataset(FRAMES, frames.shape, frames.dtype, chunks=(1, 36, 48))
        for index in np.flatnonzero(keys != 3)[1:]:
            stored[index] = frames[index]
    refuse_scan("s.nx", "never written")
    with h5py.File("s.nx", "a") as file:
        file[FRAMES][0] = frames[0]
    assert error(reconstruct("s.nx"), expected) < 1e-6


def test_damaged_chunks_and_absurd_sizes(scan):
    with h5py.File(scan.write_exchange(chunks=(1, 36, 48), compression="gzip"), "a") as file:
        _, chunk = file["exchange/data"].id.read_direct_chunk((9, 0, 0))
        file["exchange/data"].id.write_direct_chunk((9, 0, 0), chunk[:100] + b"spoilt" + chunk[106:])
    refuse_scan("s.h5", "frame 9 are damaged")
    for path, shape, cause in (
        ("data", (40, 60000, 60000), "past the limit"),
        ("data", (2**40, 36, 48), "past the limit"),
        ("data", (2**20, 36, 48), "never written"),
        ("data_white", (2**20, 36, 48), "never written"),
        ("theta", (2**50,), "past the limit"),
    ):
        replace_dataset(scan.write_exchange(), f"exchange/{path}", None)
        with h5py.File("s.h5", "a") as file:
            file.create_dataset(f"exchange/{path}", shape, "u2", chunks=(1,) * len(shape))
        refuse_scan("s.h5", cause)


def test_flats_and_darks_of_another_scan(scan, expected):
    shutil.move(scan.write_nxtomo(), "references.nx")
    for name in ("data_white", "data_dark"):
        replace_dataset("simulated.h5", f"exchange/{name}", None)
    assert error(reconstruct("simulated.h5 --flats references.nx --darks references.nx"), expected) < 1e-6


def test_diamond_file(outside):
    name = outside / "scans/diad/k11-18014.nxs"
    angles = "--angles-path /entry/imaging/gts_theta_value"
    frames = f"{angles} --data-path /entry/imaging/data"
    for options in (angles, frames, f"{frames} --key-path /entry/instrument/imaging/image_key"):
        found = info(f"{name} {options}")
        assert [found[key] for key in ("views", "flats", "darks", "width", "height")] == [3001, 100, 100, 26, 22]
        assert (found["angles"]["first"], found["angles"]["last"]) == pytest.approx((90, 270), abs=0.01)
    assert np.isfinite(reconstruct(f"{name} {angles} --center 12.5", tilt=0)).all()


def test_links_to_groups(scan, expected):
    with h5py.File(scan.write_nxtomo(), "a") as file:
        file["entry0007/source"] = h5py.SoftLink("/entry0007/instrument")
        file["entry0007/log"] = h5py.ExternalLink("gone.h5", "/log")
        file["entry"] = h5py.SoftLink("/entry0007")
    with h5py.File("master.nx", "w") as file:
        file["entry0000"] = h5py.ExternalLink("s.nx", "/entry0007")
    for name in ("s.nx", "master.nx"):
        assert error(reconstruct(name), expected) < 1e-6


def test_raw_files_beside_the_scan(scan, expected):
    frames = scan.interleave()[0]
    os.mkdir("beamline")
    frames.tofile("beamline/frames.raw")
    replace_dataset(scan.write_nxtomo("beamline/s.nx"), FRAMES, None)
    with h5py.File("beamline/s.nx", "a") as file:
        file.create_dataset(FRAMES, frames.shape, frames.dtype, external=[("frames.raw", 0, h5py.h5f.UNLIMITED)])
    assert error(reconstruct("beamline/s.nx"), expected) < 1e-6
    os.truncate("beamline/frames.raw", frames.nbytes - 1)
    refuse_scan("beamline/s.nx", "cut off")


def test_sources_of_sources_are_checked_and_protected(scan):
    def point(name, source, shape=(40, 36, 48)):
        layout = h5py.VirtualLayout(shape, "u2")
        layout[:] = h5py.VirtualSource(source, "exchange/data", shape)
        replace_dataset(name, "exchange/data", layout)

    point("middle.h5", "simulated.h5")
    point(scan.write_exchange(), "middle.h5")
    refuse("reconstruct s.h5 --tilt 30 -o simulated.h5 --overwrite", "the scan itself")
    point("middle.h5", "simulated.h5", (40, 36, 40))
    refuse("info middle.h5", "another shape")
