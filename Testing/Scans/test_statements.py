"""What NXtomo and Data Exchange files state about their instrument is used, or the scan is refused."""

import json

import numpy as np
import pytest
import tifffile
from conftest import Scan, error, info, reconstruct, refuse_scan, replace_dataset, succeed, write_line_integrals
from samples import Setup, balls, grains, read_derived
from statements import DETECTOR, notes, pixel_sizes, state

AXIS = "--center 23.5 --size 32,32,8"
APS = "/measurement/instrument"
FLATS = "/process/acquisition/flat_fields"


def look(arguments):
    return reconstruct(f"{arguments} {AXIS}")


@pytest.fixture
def clean(scan):
    return look("simulated.h5")


def expose(scan, frames, gains):
    return (scan.darks[0] + (frames - scan.darks[0].astype("f4")) * np.reshape(gains, (-1, 1, 1))).astype("f4")


def test_exposure_times_and_ring_current(scan, clean):
    frames, keys, _ = scan.interleave()
    random = np.random.default_rng(1)
    times = np.where(keys == 1, 30, random.choice([100, 100, 150], len(keys)))
    times[keys == 2] = 100
    currents = np.linspace(200, 150, len(keys)) + 40 * (np.arange(len(keys)) > 50)
    exposed = expose(scan, frames, times * currents / 2e4)
    logs = {f"{DETECTOR}/count_time": (times, "ms"), "control/data": (currents, "mA")}
    state(scan.write_nxtomo(), {f"{DETECTOR}/data": exposed, **logs})
    assert error(look("s.nx"), clean) < 1e-4
    assert error(look("s.nx --view-step 3"), look("simulated.h5 --view-step 3")) < 1e-4
    assert error(look("s.nx --ignore current"), clean) > 2e-3
    assert error(reconstruct(f"s.nx --ignore exposures {AXIS}", warning="brighter than the flats"), clean) > 0.2
    state("s.nx", {"control/data": (times * currents, "counts")})
    assert error(look("s.nx"), clean) < 1e-4
    state("s.nx", {"control/data": currents[:9]})
    assert "current is not used" in notes("s.nx")
    state("s.nx", {"control/data": np.where(np.arange(len(keys)) == 35, np.nan, currents)})
    assert "current of 1 views is missing" in notes("s.nx")


def test_flats_of_another_file_bring_their_exposure(scan, clean):
    state(scan.write_nxtomo("views.nx"), {f"{DETECTOR}/count_time": (0.2, "s")})
    scan.flats = expose(scan, scan.flats, 0.25)
    state(scan.write_nxtomo(), {f"{DETECTOR}/count_time": (50, "ms")})
    assert error(look("views.nx --flats s.nx"), clean) < 1e-4


def test_darks_serve_the_frames_of_their_exposure(scan, clean):
    frames, keys, _ = scan.interleave()
    times = np.where(keys == 1, 0.5, 1)
    times[:5], times[5:7] = 0.5, 9
    state(scan.write_nxtomo(), {f"{DETECTOR}/count_time": times})
    state("s.nx", {f"{DETECTOR}/data": expose(scan, frames, times) + 900 * times[:, None, None]})
    assert error(look("s.nx"), clean) < 1e-4


def test_aps_flat_exposure(scan, clean):
    times = {f"{APS}/detector/exposure_time": [0.1], f"{FLATS}/flat_exposure_time": [0.04]}
    state(scan.write_exchange(), {**times, f"{FLATS}/different_flat_exposure": np.array([b"Same"], "S256")})
    assert error(look("s.h5"), clean) < 1e-6
    scan.flats = expose(scan, scan.flats, 0.4)
    state(scan.write_exchange(), {**times, f"{FLATS}/different_flat_exposure": [b"Different"]})
    assert error(look("s.h5"), clean) < 1e-4


def test_aps_flats_from_both_ends(clean):
    scan = Scan.simulate("--width 48 --height 36 --views 40 --flat-drift 0.4")
    order = [b"/exchange/data_white"] * 16 + [b"/exchange/data"] * 40 + [b"/exchange/data_white"] * 16
    assert error(look(scan.write_exchange()), clean) > 0.1
    for fields in (
        {"/defaults/HDF5FrameLocation": np.array(order + [b"/exchange/data_dark"] * 16, "S256")},
        {f"{FLATS}/mode": [b"Both"], f"{FLATS}/number": [16]},
    ):
        assert error(look(state(scan.write_exchange(), fields)), clean) < 1e-3
    assert info(state("s.h5", {f"{FLATS}/number": [32]}))["flat_sets"] == 1


def test_aps_pixel_size_and_constant_dark(scan):
    resolution = {f"{APS}/detection_system/objective/resolution": ([0.69], "microns")}
    assert info(state(scan.write_exchange(), resolution))["pixel_size"] == pytest.approx(0.00069)
    optics = {f"{APS}/detector/binning_x": [2], f"{APS}/detection_system/objective/magnification": [b"5x"]}
    for sensor, size in ((3.45, 0.00138), (3.45 / 2, 0.00069)):
        state("s.h5", {**optics, f"{APS}/detector/pixel_size": [sensor]})
        assert info("s.h5")["pixel_size"] == pytest.approx(size)
    scan.darks[:] = 90
    expected = look(scan.write_exchange())
    replace_dataset("s.h5", "exchange/data_dark", None)
    assert error(look(state("s.h5", {"/process/acquisition/dark_fields/value": [90]})), expected) == 0


@pytest.mark.parametrize(
    ("fields", "attributes", "axes"),
    [
        ({"x_flipped": True, "y_flipped": False}, {}, (2,)),
        ({"transformations/rz": (180, "degree"), "transformations/ry": 0}, {"version": 1.4}, (2,)),
        ({"transformations/ry": 180}, {"NeXus_Coordinate_System": "ESRF"}, (1,)),
        ({"transformations/ry": 180, "transformations/rx": (np.pi, "rad")}, {"version": 2.0}, (1, 2)),
    ],
)
def test_flips_are_undone(scan, fields, attributes, axes):
    window = "--rows 3,30 --columns 5,47"
    expected = look(f"simulated.h5 {window}")
    scan.views, scan.flats, scan.darks = (np.flip(frames, axes) for frames in (scan.views, scan.flats, scan.darks))
    state(scan.write_nxtomo(), {f"{DETECTOR}/{path}": value for path, value in fields.items()}, **attributes)
    tifffile.imwrite("flats.tif", scan.flats)
    assert error(look(f"s.nx {window}"), expected) < 1e-6
    assert error(look(f"s.nx {window} --flats flats.tif"), expected) < 1e-6


def test_a_sinogram_mask_is_flipped_with_its_scan(scan):
    solver = "--algorithm sirt --iterations 2 --padding 0 --sinogram-mask mask.tif"
    mask = np.ones((36, 48), "u1")
    mask[10:20, 14:18] = 0
    tifffile.imwrite("mask.tif", mask)
    expected = look(f"simulated.h5 {solver}")
    scan.views, scan.flats, scan.darks = (np.flip(frames, (1, 2)) for frames in (scan.views, scan.flats, scan.darks))
    state(scan.write_nxtomo(), {f"{DETECTOR}/transformations/{turn}": 180 for turn in ("rx", "ry")}, version=2.0)
    tifffile.imwrite("mask.tif", np.flip(mask))
    assert error(look(f"s.nx {solver}"), expected) < 1e-6


def test_unclear_orientations_are_refused(scan, clean):
    state(scan.write_nxtomo(), {f"{DETECTOR}/transformations/rz": 180})
    refuse_scan("s.nx", "whether z is the beam")
    state("s.nx", {f"{DETECTOR}/transformations/rz": 90}, version=2.0)
    refuse_scan("s.nx", "by 90 degrees, which is no flip")
    assert error(look("s.nx --ignore flips"), clean) < 1e-6
    refuse_scan("s.nx --ignore flops", "'flops' is not one of")


def test_unclear_translations_are_refused(scan, clean):
    keys = scan.interleave()[1]
    noise = np.random.default_rng(2).uniform(-1, 1, len(keys))
    state(scan.write_nxtomo(), pixel_sizes("sample", 1000))
    # It may leave the beam for the flats, and its encoder may flicker.
    state("s.nx", {"sample/x_translation": (7 + 0.01 * noise + 50 * (keys == 1), "mm")})
    assert error(look("s.nx"), clean) < 1e-6
    for index, (axis, value, cause) in enumerate(
        [
            ("x", 1e-3 * noise, "no known unit"),
            ("x", (noise[:9], "mm"), "no value for each frame or view"),
            ("y", (np.where(np.arange(len(keys)) == 45, np.nan, noise), "mm"), "some views have no value"),
            ("z", (1e-3 * noise[keys == 0], "m"), "whether z is the beam"),
        ]
    ):
        fields = {**pixel_sizes("sample", 1000), f"sample/{axis}_translation": value}
        name = state(scan.write_nxtomo(f"{index}.nx"), fields)
        refuse_scan(name, f"{axis}_translation in '{name}' says that the sample moves")
        assert cause in notes(name)
    assert error(look("0.nx --ignore translations"), clean) < 1e-6
    refuse_scan(state(scan.write_nxtomo("bare.nx"), {"sample/x_translation": (noise, "mm")}), "needs the --pixel-size")
    state("s.nx", {"sample/z_translation": (0.15 * noise, "mm")})
    assert error(reconstruct(f"s.nx {AXIS}", warning="blurs the volume a little"), clean) < 1e-6
    stage = {f"{APS}/sample_motor_stack/setup/x": (noise[keys == 0], "mm")}
    refuse_scan(f"{state(scan.write_exchange(), stage)} --pixel-size 1", "in which direction")
    refuse_scan(state("simulated.h5", {"/process/acquisition/scan_type": [b"Helical"]}), "sample moves")


def test_files_state_pixels_that_are_not_square(scan):
    expected = look("simulated.h5 --pixel-size 0.002,0.003")
    assert error(expected, look("simulated.h5 --pixel-size 0.002")) > 0.1
    state(scan.write_nxtomo(), {**pixel_sizes("sample", 2), "sample/y_pixel_size": (3, "um")})
    binnings = {f"{APS}/detector/binning_x": [2], f"{APS}/detector/binning_y": [3]}
    state(scan.write_exchange(), {f"{APS}/detection_system/objective/resolution": [2.0], **binnings})
    for name in ("s.nx", "s.h5"):
        assert error(look(name), expected) < 1e-5
        assert read_derived()["pixel-size"] == pytest.approx([0.002, 0.003])
        assert (info(name)["pixel_size"], info(name)["pixel_height"]) == pytest.approx((0.002, 0.003))
    assert "0.002 x 0.003 mm each" in succeed("info s.nx")
    assert info("s.nx --pixel-size 2")["pixel_height"] == 2


def test_a_cone_and_its_pixel_sizes(scan):
    cone = "--source-to-axis 10 --source-to-detector 25"
    expected = look(f"simulated.h5 --pixel-size 0.1 {cone}")
    distances = {"instrument/source/distance": (-0.01, "m"), f"{DETECTOR}/distance": (15, "mm")}
    refuse_scan(state(scan.write_nxtomo("bare.nx"), distances), "needs the detector's --pixel-size")
    assert error(look(state("bare.nx", pixel_sizes(DETECTOR, 100))), expected) < 1e-5
    # With a lens, the camera's own pixel says nothing.
    state(scan.write_nxtomo(), {**pixel_sizes(DETECTOR, 6.5), **pixel_sizes("sample", 40)})
    assert error(look(f"s.nx {cone}"), expected) < 1e-5
    assert error(look(state("s.nx", distances)), expected) < 1e-5
    assert info("s.nx --ignore distances")["pixel_size"] == pytest.approx(0.04)


def test_phase_retrieval_takes_the_files_energy_and_distance(scan):
    expected = look("simulated.h5 --pixel-size 0.002 --paganin 50 --energy 18 --propagation-distance 800")
    energy = {"instrument/beam/incident_energy": (18000, "eV")}
    # A distant source magnifies by 1.25, which divides both the pixel and the distance.
    distances = {"instrument/source/distance": (-4, "m"), f"{DETECTOR}/distance": (1, "m")}
    state(scan.write_nxtomo("a.nx"), {**energy, **distances, **pixel_sizes(DETECTOR, 2.5)})
    state(scan.write_nxtomo("b.nx"), {**energy, "sample/propagation_distance": (0.8, "m"), **pixel_sizes("sample", 2)})
    for options in ("a.nx", "a.nx --propagation-distance 1000", "b.nx"):
        assert error(look(f"{options} --paganin 50"), expected) < 1e-5, options


def test_phase_retrieval_in_a_cone(scan):
    magnification, pixel, distance = 5, 0.01, 200
    squared = np.fft.fftfreq(36)[:, None] ** 2 + np.fft.fftfreq(48) ** 2
    views = Scan.simulate("--width 48 --height 36 --views 40 --sample-scale 0.6").line_integrals()
    views = np.fft.ifft2(np.fft.fft2(views) * np.exp(-20 * squared)).real
    cone = f"--pixel-size {pixel} --source-to-axis 50 --source-to-detector 250"
    expected = look(f"{write_line_integrals(views)} {cone}")
    strength = np.pi * 1.23984e-6 / 20 * (distance / magnification) * 10 / (pixel / magnification) ** 2
    fringed = -np.log(np.fft.ifft2(np.fft.fft2(np.exp(-views)) * (1 + strength * squared)).real)
    assert error(look(f"{write_line_integrals(fringed)} {cone}"), expected) > 0.1
    assert error(look(f"p.h5 --line-integrals {cone} --paganin 10 --energy 20"), expected) < 1e-3


def test_a_pixel_mask_marks_bad_pixels(scan):
    mask = np.zeros((36, 48), "u4")
    mask[10:25, 20], mask[:, 30] = 1 << 4, 1 << 31
    scan.views[:, 10:25, 20] = 0
    expected = look(scan.write_exchange())
    scan.views[:, 10:25, 20] = 5000
    assert error(look(state(scan.write_nxtomo(), {f"{DETECTOR}/pixel_mask": mask})), expected) < 1e-6


@pytest.mark.parametrize("hint", [-17.5, 12])
def test_the_files_axis_is_only_a_hint(hint):
    setup = Setup(64, 4, center=13.3)
    views = 5e4 * np.exp(-setup.project(balls(*grains(30, 45, 1))))
    flats = np.full((2, 4, 64), 5e4)
    name = Scan(views.astype("u2"), flats.astype("u2"), (0 * flats).astype("u2"), setup.angles).write_nxtomo()
    state(name, {f"{DETECTOR}/estimated_cor_from_motor": hint, f"{DETECTOR}/field_of_view": "Half"})
    assert json.loads(succeed("align s.nx --tilt 0 --json"))["center"] == pytest.approx(13.3, abs=0.1)


def test_logs_as_instruments_write_them(scan, clean):
    frames, keys, _ = scan.interleave()
    times = np.where(keys == 1, 0.5, 1)
    logs = {f"{DETECTOR}/count_time": (times * 1e6, "us"), "control/data": times * 3e5}
    jitter = {"sample/x_translation": (1 + 1e-5 * (np.arange(len(keys)) % 3), "mm")}
    state(scan.write_nxtomo(), {f"{DETECTOR}/data": expose(scan, frames, times), **logs, **jitter})
    assert error(look("s.nx"), clean) < 1e-4
    state("s.nx", {"control/data": (np.where(np.arange(len(keys)) == 50, 0.001, 200), "mA")})
    assert error(reconstruct(f"s.nx {AXIS}", warning="next to zero"), clean) < 1e-4
