"""What NXtomo and Data Exchange files state about their instrument is used, or the scan is refused."""

import json
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from conftest import Scan, error, info, reconstruct, refuse, refuse_scan, replace_dataset, succeed, write_line_integrals
from samples import Setup, balls, grains, make_doubtful_volume, make_volume, read_derived

AXIS = "--center 23.5 --size 32,32,8"
DETECTOR = "instrument/detector"
APS = "/measurement/instrument"
FLATS = "/process/acquisition/flat_fields"


def look(arguments):
    return reconstruct(f"{arguments} {AXIS}")


@pytest.fixture
def clean(scan):
    return look("simulated.h5")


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


def expose(scan, frames, gains):
    return (scan.darks[0] + (frames - scan.darks[0].astype("f4")) * np.reshape(gains, (-1, 1, 1))).astype("f4")


def notes(arguments):
    return " ".join(info(arguments)["notes"])


def pixel_sizes(group, size):
    return {f"{group}/{axis}_pixel_size": (size, "um") for axis in "xy"}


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


PIXEL = 0.01
ANGLES = np.arange(90) * 4.0
LEFT, UP, DOWNSTREAM = np.eye(3)
GRAINS = grains(8, 11, 4)
LOOK = "--line-integrals --center 23.5 --size 32,32,8"


def jitter(seed, reach=2):
    """Whole pixels with a mean of 0, in mm."""
    half = np.random.default_rng(seed).integers(-reach, reach + 1, len(ANGLES) // 2)
    return PIXEL * np.r_[half, -half]


def move(vector, values):
    return "translation", vector, values


def turn(vector, values):
    return "rotation", vector, values


def lean(tilt):
    return turn(LEFT, tilt)


def photograph(chain, roll=0, cone=None, height=PIXEL, sample=None):
    """Follows NeXus's chain from the sample to the floor. Columns count to the left, and rows downwards."""
    sample = sample or balls(*[(x, -z, -y, *rest) for x, y, z, *rest in GRAINS])
    v, u = np.mgrid[:36, :48][..., None]
    u, v, roll = u - 23.5, (v - 17.5) * height / PIXEL, np.radians(roll)
    pixels = (u * np.cos(roll) + v * np.sin(roll)) * LEFT - (v * np.cos(roll) - u * np.sin(roll)) * UP
    views = []
    for view in range(len(ANGLES)):
        points, rays = pixels, DOWNSTREAM + 0 * pixels
        if cone:
            points, rays = -cone[0] / PIXEL * rays, cone[1] / PIXEL * rays + pixels
        for kind, vector, values in reversed(chain):
            value = np.broadcast_to(values, ANGLES.shape)[view]
            if kind == "translation":
                points = points - vector * value / PIXEL
            else:
                cross, angle = np.cross(np.eye(3), vector), np.radians(value)
                rotation = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
                points, rays = points @ rotation, rays @ rotation
        views.append(sample(points, rays / np.linalg.norm(rays, axis=-1, keepdims=True)))
    return np.array(views)


def write_views(views, fields=(), name="s.nx", **attributes):
    Path(name).unlink(missing_ok=True)
    frames = {f"{DETECTOR}/data": views.astype("f4"), f"{DETECTOR}/image_key": np.zeros(len(views), int)}
    sample = {"sample/rotation_angle": (ANGLES, "degree"), **pixel_sizes(DETECTOR, 1000 * PIXEL)}
    return state(name, {**frames, **sample, **dict(fields)}, **attributes)


def write_chain(chain, views=None):
    names = [f"Axis{index}" for index in range(len(chain))]
    write_views(photograph(chain) if views is None else views, {"sample/depends_on": "transformations/Axis0"})
    with h5py.File("s.nx", "a") as file:
        group = file.create_group("entry0007/sample/transformations")
        for name, below, (kind, vector, values) in zip(names, [*names[1:], "."], chain, strict=True):
            group[name] = values
            unit = "mm" if kind == "translation" else "degree"
            group[name].attrs.update(transformation_type=kind, vector=vector, depends_on=below, units=unit)
    return "s.nx"


def amend(index, **attributes):
    with h5py.File("s.nx", "a") as file:
        file[f"entry0007/sample/transformations/Axis{index}"].attrs.update(attributes)


def at_rest(tilt, options="", **setup):
    """The volume of a sample that only turns, by the formulas of docs/geometry.md."""
    setup = Setup(48, 36, ANGLES, tilt, **setup)
    return make_volume(f"{setup.scan(balls(*GRAINS))} --size 32,32,8 {options}") / PIXEL


@pytest.mark.parametrize(
    ("names", "attributes"),
    [("xyz", {"NeXus_Coordinate_System": "McStas"}), ("yzx", {"version": 1.4}), ("xy", {})],
)
def test_translations_are_applied(names, attributes):
    steps = [jitter(1), jitter(2, 1), jitter(3)][: len(names)]
    views = photograph([turn(UP, ANGLES), lean(30), *map(move, np.eye(3), steps)])
    fields = {f"sample/{name}_translation": (1e3 * step + 500, "um") for name, step in zip(names, steps, strict=True)}
    scan, expected = f"{write_views(views, fields, **attributes)} {LOOK} --tilt 30", at_rest(30)
    assert "translations are applied" in succeed(f"reconstruct {scan} -o v.h5 --overwrite")
    assert "translations are applied" in notes("s.nx")
    assert error(make_volume(scan), expected) < 1e-3
    assert error(make_volume(f"{scan} --view-step 2"), at_rest(30, "--view-step 2")) < 1e-3
    assert error(make_volume(f"{scan} --ignore translations"), expected) > 0.3
    flipped = {f"{DETECTOR}/{axis}_flipped": True for axis in "xy"}
    write_views(np.flip(views, (1, 2)), {**fields, **flipped}, **attributes)
    assert error(make_volume(scan), expected) < 1e-3


def test_translations_beside_other_shifts():
    stated, other = jitter(1), jitter(2)
    views = photograph([turn(UP, ANGLES), lean(30), move(LEFT, stated + other)])
    scan, expected = f"{write_views(views, {'sample/x_translation': (stated, 'mm')})} {LOOK} --tilt 30", at_rest(30)
    np.savetxt("other.txt", np.c_[other, 0 * other] / PIXEL)
    assert error(make_volume(f"{scan} --shifts other.txt"), expected) < 1e-3
    Path("total.toml").write_text(f"found-shifts = {(np.c_[stated + other, 0 * other] / PIXEL).tolist()}")
    assert error(make_volume(f"{scan} --config total.toml"), expected) < 1e-3
    Path("old.toml").write_text('version = "0.1.0"\nview-step = 1\n[derived]\npixel-size = 0.01')
    assert error(make_volume(f"{scan} --config old.toml"), make_volume(f"{scan} --ignore translations")) == 0


def test_saved_shifts_leave_out_the_translations():
    stated = jitter(1)
    write_views(photograph([turn(UP, ANGLES), lean(30), move(LEFT, stated)]), {"sample/x_translation": (stated, "mm")})
    succeed("align s.nx --line-integrals --tilt 30 --motion --save-shifts found.txt")
    assert np.loadtxt("found.txt").std() < 0.2


def test_translations_follow_the_roll_and_the_pixels_shape():
    across, up = jitter(1), jitter(2, 1)
    views = photograph([turn(UP, ANGLES), lean(30), move(LEFT, across), move(UP, up)], roll=20, height=2 * PIXEL)
    write_views(views, {"sample/x_translation": (across, "mm"), "sample/y_translation": (up, "mm")})
    du, dv = ((across - 1j * up) * np.exp(1j * np.radians(20)) / PIXEL).view(float).reshape(-1, 2).T
    np.savetxt("true.txt", np.c_[du, dv / 2])
    scan = f"s.nx {LOOK} --tilt 30 --roll 20 --pixel-size {PIXEL},{2 * PIXEL}"
    assert error(make_volume(scan), make_volume(f"{scan} --ignore translations --shifts true.txt")) < 1e-4
    assert error(make_volume(scan), at_rest(30, roll=20)) < 0.2


@pytest.mark.parametrize("sense", [1, -1])
def test_a_chain_of_transformations(sense):
    """The angles of a stage that turns the other way give the mirror image."""
    on_top = [move(LEFT, jitter(1, 1)), turn(UP, 40), move(DOWNSTREAM, jitter(2, 1))]
    chain = [*on_top, turn(sense * UP, ANGLES + 25), move(UP, jitter(3, 1) / 2), lean(30), move(LEFT, jitter(4))]
    still = [(kind, vector, 0 if kind == "translation" else values) for kind, vector, values in chain]

    def find_middles(links):
        views = photograph(links, sample=lambda points, rays: np.exp(-(np.cross(points, rays) ** 2).sum(-1) / 8))
        weights = views / views.sum((1, 2), keepdims=True)
        return np.c_[weights.sum(1) @ np.arange(48), weights.sum(2) @ np.arange(36)]

    np.savetxt("true.txt", find_middles(chain) - find_middles(still))
    scan = f"{write_chain(chain)} {LOOK} --tilt {30 * sense}"
    expected = make_volume(scan)
    assert error(expected, make_volume(f"{scan} --ignore translations --shifts true.txt")) < 1e-4
    replace_dataset("s.nx", "entry0007/sample/depends_on", None)
    assert error(make_volume(scan), expected) == 0
    refuse_scan("s.nx --angle-range 0,720", "a rotation that the angles do not follow")


def test_unclear_chains_are_refused():
    chain, views = [move(LEFT, jitter(1)), turn(UP, ANGLES), lean(30)], np.zeros((90, 36, 48))
    for index, attributes, cause in [
        (0, {"depends_on": "lost"}, "transformations are unclear"),
        (2, {"depends_on": "Axis0"}, "depends on itself"),
        (0, {"vector": [0, 0, 0]}, "no vector of length 1"),
        (0, {"units": "steps"}, "no known unit"),
        (1, {"vector": LEFT}, "no upright axis"),
    ]:
        write_chain(chain, views)
        amend(index, **attributes)
        refuse_scan("s.nx", cause)
    refuse_scan(f"{write_chain(chain, views)} --reverse-angles", "the angles do not follow")
    refuse_scan(state("s.nx", {"sample/x_translation": (jitter(2), "mm")}), "transformations give other values")
    refuse_scan(state(write_chain(chain, views), {"sample/depends_on": "transformations/Axis1"}), "does not include it")
    refuse_scan(write_chain([turn(UP, ANGLES), lean(30 + ANGLES / 90)], views), "a second rotation")


def test_translations_in_a_cone():
    def write(cone, vector, steps):
        views = photograph([turn(UP, ANGLES), lean(30), move(vector, steps)], cone=cone)
        distances = {"instrument/source/distance": (-cone[0], "mm"), f"{DETECTOR}/distance": (cone[1] - cone[0], "mm")}
        fields = {f"sample/{'xyz'[vector.argmax()]}_translation": (steps, "mm"), **distances}
        return write_views(views, fields, version=2.0)

    scan = f"{LOOK} --tilt 30"
    expected = at_rest(30, cone=(440, 550))
    assert error(make_volume(f"{write((4.4, 5.5), LEFT, 0.8 * jitter(1))} {scan}"), expected) < 0.01
    for vector in (LEFT, DOWNSTREAM):
        refuse_scan(write((0.8, 1), vector, 2 * jitter(1)), "so far in the cone")


def test_a_helix_needs_a_solver():
    def write(rows):
        climb = np.linspace(-0.5, 0.5, len(ANGLES)) * rows * PIXEL
        write_views(photograph([turn(UP, ANGLES), move(UP, climb)]), {"sample/y_translation": (climb, "mm")})
        return f"s.nx {LOOK} --tilt 0"

    make_doubtful_volume(write(10), "moves across 10 of the 36 rows")
    refuse(f"reconstruct {write(20)} -o refused.h5", "iterative --algorithm")
    solver = "--algorithm cgls --iterations 5 --padding 0"
    assert error(make_volume(f"s.nx {LOOK} --tilt 0 {solver}"), at_rest(0, solver)) < 0.15


@pytest.mark.parametrize("sense", [1, -1])
def test_the_stage_places_a_tile_in_the_mosaic(sense):
    def find_middle(chain, options=""):
        """Of the attenuation, in the mosaic's frame."""
        scan = f"{write_chain(chain)} --line-integrals --center 23.5 --size 40,40,24 --tilt {20 * sense}"
        volume = make_volume(f"{scan} {options}")
        weights = np.maximum(volume - volume.max() / 3, 0)
        middle = [(weights * (at - at.mean())).sum() / weights.sum() for at in np.indices(volume.shape)[::-1]]
        return middle + np.array(read_derived()["stage"]) / PIXEL

    rotation = [turn(sense * UP, ANGLES + 25), lean(20)]
    expected = find_middle([move(LEFT, 0), *rotation])
    assert read_derived()["stage"] == [0, 0, 0]
    tile = [move(LEFT, 0.04), move(UP, 0.02), move(DOWNSTREAM, -0.03), *rotation, move(UP, -0.05)]
    assert find_middle(tile) == pytest.approx(expected, abs=0.1)
    assert find_middle(tile, "--center-row 20") == pytest.approx(expected, abs=0.1)
    stage = read_derived()["stage"]
    write_chain([move(LEFT, 0.0), *tile[1:]], photograph(tile))
    amend(0, offset=40 * LEFT, offset_units="um")
    make_volume(f"s.nx {LOOK} --tilt {20 * sense} --center-row 20")
    assert read_derived()["stage"] == pytest.approx(stage)


def test_the_stage_is_only_recorded_where_the_file_decides_it():
    views = photograph([turn(UP, ANGLES)])

    def find_stage(options="", **positions):
        write_views(views, {f"sample/{axis}_translation": value for axis, value in positions.items()}, version=1.4)
        make_volume(f"s.nx {LOOK} --tilt 0 {options}")
        return read_derived().get("stage")

    # A raised sample shows its lower part, and z counts downwards.
    assert find_stage(x=(0, "mm"), y=(0, "mm"), z=(2.5, "mm")) == [0, 0, 2.5]
    assert find_stage() is None
    assert find_stage(z=2.5) is None
    assert find_stage(y=(1, "mm"), z=(2.5, "mm")) is None
    assert find_stage("--ignore translations", z=(2.5, "mm")) is None
    assert find_stage("--ignore pixel-size", z=(2.5, "mm")) is None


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
