"""The subcommands as functions."""

import copy
import inspect
import json
import pickle
import tomllib
from dataclasses import replace

import h5py
import laminocl
import numpy as np
import pytest
from conftest import error, read_volume, succeed
from samples import make_volume
from scans import BOARD, FLAGS, GEOMETRY, SETUP, make_arrays, write_scan


def reconstruct(views=None, **options):
    own, others = make_arrays()
    return laminocl.reconstruct(own if views is None else views, **others | GEOMETRY | options)


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        ({"rings": True, "zingers": 0.2, "filter": "hann"}, "--rings --zingers 0.2 --filter hann"),
        ({"offset": (2, -1, 3), "voxel_size": (1.5, 1, 1), "bin": 2}, "--offset 3,-1,2 --voxel-size 1,1,1.5 --bin 2"),
        ({"rows": (4, 44), "rotate": (1, 2, 0), "pixel_size": 0.01}, "--rows 4,44 --rotate 1,2,0 --pixel-size 0.01"),
        ({"algorithm": "cgls", "iterations": 2}, "--algorithm cgls --iterations 2"),
    ],
)
def test_arrays_and_files_give_the_volume_of_the_command(options, flags):
    expected = make_volume(f"{write_scan()} {FLAGS} {flags}")
    assert np.array_equal(reconstruct(**options), expected)
    volume = laminocl.reconstruct("scan.h5", **GEOMETRY, **options)
    assert np.array_equal(volume, expected)
    assert volume.record == laminocl.read_record("v.h5")


def test_the_layers_are_found_from_guesses():
    volume = reconstruct(tilt=31, center=None, align=True, shape=(9, 32, 32), offset=(0, 0, 0))
    assert abs(volume.report["center"] - 33.2) < 0.1
    assert abs(volume.report["tilt"] - 30) < 0.2
    assert min(BOARD.correlate(0, volume[0]), BOARD.correlate(1, volume[8])) > 0.85


def store(views, kind):
    if kind == "memory map":
        np.save("views.npy", views)
        return np.load("views.npy", mmap_mode="r")
    if kind == "h5py":
        return h5py.File("own.h5", "w").create_dataset("views", data=views, chunks=(7, 10, 64), compression="gzip")
    if kind == "zarr":
        return pytest.importorskip("zarr").array(views, chunks=(16, 16, 16))
    if kind == "tensor":
        return pytest.importorskip("torch").from_numpy(views.astype("i4"))
    return {
        "sinograms": lambda: views.swapaxes(0, 1).copy().swapaxes(0, 1),
        "reversed": lambda: views[::-1, ::-1].copy()[::-1, ::-1],
        "fortran": lambda: np.asfortranarray(views),
        "list": views.tolist,
    }.get(kind, lambda: views.astype(kind))()


@pytest.mark.parametrize(
    "kind", ["memory map", "h5py", "zarr", "tensor", "sinograms", "reversed", "fortran", "list", ">u2", "f8", "i8"]
)
def test_any_kind_of_array_gives_the_same_volume(kind):
    part = {"rows": (3, 45), "columns": (2, 63), "view_step": 2}
    assert error(reconstruct(store(make_arrays()[0], kind), **part), reconstruct(**part)) < 1e-6


def test_a_dataset_is_read_in_parts_and_its_errors_get_through():
    class Dataset:
        shape, dtype, rows, fails = (120, 48, 64), np.dtype("u2"), set(), False

        def __getitem__(self, box):
            if self.fails and box[0].stop > 100:
                raise KeyError("gone")
            self.rows.update(range(48)[box[1]])
            return make_arrays()[0][box]

    reconstruct(Dataset(), rows=(10, 38))
    assert Dataset.rows == set(range(10, 38))
    Dataset.fails = True
    with pytest.raises(KeyError, match="gone"):
        reconstruct(Dataset())


def test_a_result_knows_its_place_and_its_parts_do_not_pretend_to():
    volume = reconstruct(pixel_size=0.5, voxel_size=(2, 1, 1), offset=(4, 0, -2))
    assert (volume.spacing, volume.origin, volume.unit) == ((1, 0.5, 0.5), (-2, -7.25, -10.75), "mm")
    assert tomllib.loads(volume.record)["size"] == [40, 30, 9]
    assert np.shares_memory(np.asarray(volume), volume)
    assert type(volume[1:]) is type(volume + 1) is type(volume.T) is np.ndarray
    assert isinstance(volume.mean(), np.float32)
    assert pickle.loads(pickle.dumps(volume)).origin == volume.copy().origin == volume.origin
    assert volume.astype("f8").spacing == copy.deepcopy(volume).spacing == volume.spacing
    assert not hasattr(volume.swapaxes(0, 2), "spacing") and not hasattr(volume.reshape(30, 9, 40).copy(), "origin")
    assert volume._repr_png_().startswith(b"\x89PNG")


@pytest.mark.parametrize("make", [lambda: np.ones((9, 30, 40), "f4"), lambda: np.ones((40, 30, 9)).T])
def test_out_is_filled(make):
    out = make()
    assert reconstruct(out=out) is out
    assert np.array_equal(out, reconstruct())


def test_a_job_with_arrays_for_tables_is_replayed_by_the_command():
    shifts = np.random.default_rng(0).normal(0, 1, (120, 2))
    np.savetxt("shifts.txt", shifts)
    laminocl.reconstruct(write_scan(), output="a.nrrd", angles=SETUP.angles + 10, shifts=shifts, **GEOMETRY)
    succeed("reconstruct --config a.nrrd -o b.h5")
    assert error(read_volume("b.h5"), make_volume(f"scan.h5 {FLAGS} --angle-range 10,370 --shifts shifts.txt")) < 1e-5


def test_angles_that_may_be_radians_are_not_guessed():
    radians = np.radians(SETUP.angles)
    with pytest.raises(ValueError, match="`radians` or `degrees`"):
        reconstruct(angles=radians)
    assert error(reconstruct(angles=radians, radians=True), reconstruct()) < 1e-6
    assert laminocl.info(make_arrays()[0], angles=np.linspace(0, 3, 120), degrees=True)["angles"]["last"] == 3


def test_the_other_subcommands_agree_with_the_command():
    laminocl.simulate("a.h5", width=80, views=120, tilt=25, jitter=0.5)
    succeed("simulate b.h5 --width 80 --views 120 --tilt 25 --jitter 0.5")
    assert np.array_equal(read_volume("a.h5"), read_volume("b.h5"))
    assert laminocl.info("a.h5") == json.loads(succeed("info a.h5 --json"))

    found = laminocl.align("a.h5", tilt=25, motion=True)
    assert json.loads(succeed("align a.h5 --tilt 25 --motion --save-shifts s.txt --json")).items() <= found.items()
    assert np.array_equal(found["shifts"], np.loadtxt("s.txt"))

    slices = laminocl.sweep(write_scan(), parameter="center", range=(31.2, 35.2, 1), slice=4, **GEOMETRY)
    succeed(f"sweep scan.h5 {FLAGS} --parameter center --range 31.2,35.2,1 --slice 4 -o s.h5")
    assert np.array_equal(slices, read_volume("s.h5"))
    assert np.argmax(slices.report["sharpness"]) == 2
    assert sum(device["is_default"] for device in laminocl.devices()) == 1


def test_a_volume_is_projected_where_it_lies():
    make_volume(f"{write_scan()} {FLAGS} --offset 3,0,2")
    succeed("project v.h5 -o p.h5 --tilt 30 --views 9 --width 50 --height 40")
    for volume in ["v.h5", reconstruct(offset=(2, 0, 3))]:
        assert np.array_equal(laminocl.project(volume, tilt=30, views=9, detector_shape=(40, 50)), read_volume("p.h5"))


def test_arrays_are_stitched():
    whole = laminocl.filters.gaussian(np.random.default_rng(0).random((24, 64, 100), "f4"), sigma=1.5)
    mosaic = laminocl.stitch([whole[..., :64], whole[..., 36:]], positions=[[0, 0, 0], [38, 1, 0]])
    assert np.allclose(mosaic.report["positions"][1], [36, 0, 0], atol=0.1)
    assert np.allclose(mosaic[4:-4, 4:-4, 4:96], whole[4:-4, 4:-4, 4:96], atol=2e-3)


def test_each_correction_is_callable():
    views, others = make_arrays()
    flat, dark = others["flats"].mean(0), others["darks"].mean(0)
    clean = laminocl.corrections.flat_field(views, others["flats"], others["darks"])
    assert np.allclose(clean, -np.log((views - dark) / (flat - dark)), atol=1e-5)
    assert np.allclose(laminocl.corrections.binning(clean, 2), clean.reshape(120, 24, 2, 32, 2).mean((2, 4)), atol=1e-5)

    spoilt = np.array(clean)
    spoilt[7, 20, 30] = -1
    assert abs(laminocl.corrections.zingers(spoilt, 0.3)[7, 20, 30] - clean[7, 20, 30]) < 0.1
    assert error(laminocl.corrections.rings(clean + 0.05 * (np.arange(64) == 20))[..., 20], clean[..., 20]) < 0.1

    beam = {"energy": 20, "propagation_distance": 50, "pixel_size": 0.002}
    retrieved = laminocl.corrections.paganin(clean, 100, **beam)
    assert (
        error(
            laminocl.reconstruct(retrieved, line_integrals=True, angles=SETUP.angles, **GEOMETRY),
            reconstruct(paganin=100, **beam),
        )
        < 1e-5
    )


@pytest.mark.parametrize("algorithm", ["sirt", "tv"])
def test_a_prior_shapes_each_iteration_and_a_callback_sees_it(algorithm):
    seen = []

    def watch(iteration, residual, volume):
        seen.append((iteration, residual, np.asarray(volume)))
        return iteration == 4

    options = {"algorithm": algorithm, "iterations": 9, "callback": watch}
    volume = reconstruct(prior=lambda volume: volume * (np.arange(40) < 20), **options)
    assert [each[0] for each in seen] == [1, 2, 3, 4]
    assert seen[-1][1] == volume.report["residual"]
    assert np.array_equal(seen[-1][2], volume)
    assert volume[..., :20].any() and not volume[..., 20:].any()
    assert np.array_equal(reconstruct(prior=lambda volume: volume, **options), reconstruct(**options))


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"centre": 3}, TypeError, "Did you mean `center`"),
        ({"size": (3, 3, 3)}, TypeError, "`shape`"),
        ({"align": "yes"}, TypeError, "True or False"),
        ({"tilt": True}, TypeError, "`tilt`"),
        ({"tilt": None}, ValueError, "`tilt` is required"),
        ({"view_step": 1.5}, ValueError, "`view_step`: '1.5' is not a count"),
        ({"shape": (3, 3)}, ValueError, "`shape`"),
        ({"source_to_axis": 100}, ValueError, "`source_to_detector`"),
        ({"angles": np.arange(7)}, ValueError, "7 angles"),
        ({"angles": np.full(120, np.nan)}, ValueError, "angle"),
        ({"flats": np.ones((3, 3))}, ValueError, "flats are 3 x 3"),
        ({"flats": "none.tif"}, FileNotFoundError, "none.tif"),
        ({"output": "\udcff.h5"}, ValueError, "not UTF-8"),
        ({"views": {"data": [1]}}, TypeError, "its datasets"),
        ({"output": "none/v.h5"}, OSError, "does not exist"),
        ({"views": np.ones((120, 48, 64), complex)}, TypeError, "real numbers"),
        ({"views": np.ones((2, 120, 48, 64))}, ValueError, "three axes"),
        ({"host_memory": "1K"}, MemoryError, "`host_memory`"),
        ({"shape": (200000, 2000, 2000)}, MemoryError, "`output`"),
        ({"out": np.empty((9, 30, 41), "f4")}, ValueError, "has the shape"),
        ({"out": np.empty((9, 30, 40), "i4")}, TypeError, "cannot hold"),
        ({"prior": abs}, ValueError, "other than fbp"),
        ({"prior": abs, "algorithm": "cgls"}, ValueError, "cannot take a `prior`"),
        ({"prior": np.transpose, "algorithm": "sirt"}, ValueError, "`prior` gave the shape"),
        ({"callback": lambda *_: 1 / 0, "algorithm": "sirt"}, ZeroDivisionError, "zero"),
    ],
)
def test_mistakes_are_named_in_the_terms_of_python(options, kind, words):
    with pytest.raises(kind, match=words):
        reconstruct(**options)


def test_doubts_are_warnings_at_the_callers_line():
    shaky = replace(SETUP, shifts=np.random.default_rng(0).normal(0, 0.4, (120, 2)))
    with pytest.warns(UserWarning, match="jump about.*`motion`") as caught:
        laminocl.reconstruct(shaky.project(BOARD), line_integrals=True, angles=SETUP.angles, tilt=30, shape=(1, 8, 8))
    assert caught[0].filename == __file__


@pytest.mark.parametrize("command", ["reconstruct", "sweep", "align", "project", "stitch", "simulate", "info"])
def test_every_option_of_the_command_is_a_documented_keyword(command):
    function = getattr(laminocl, command)
    flags = {
        word[2:].replace("-", "_")
        for line in succeed(f"{command} --help").splitlines()
        for word in line.split()[:1]
        if word[:2] == "--"
    }
    assert len(flags) > 5
    assert flags - set(inspect.signature(function).parameters) <= {"config", "json", "timings", "record", "size"}
    assert "Options" in function.__doc__
