"""An NXtomo file's translations and transformations move the views, and place a tile in its mosaic."""

from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import error, refuse, refuse_scan, replace_dataset, succeed
from samples import Setup, balls, grains, make_doubtful_volume, make_volume, read_derived
from statements import DETECTOR, notes, pixel_sizes, state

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
