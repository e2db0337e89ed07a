"""Filtered backprojection from vectors, from detectors that do not face the beam, and from short arcs."""

import json
from dataclasses import replace

import numpy as np
import pytest
from conftest import error, read_volume, refuse, succeed
from samples import Laminate, Setup, balls, grains, make_doubtful_volume, make_volume, rotate

SAMPLE = balls(*grains(12, 14, 1), (0, 0, 0, 9, 0.02))
CONE = Setup(64, 56, np.arange(120) * 3.0, 45, 32.8, cone=(150, 150))
GRID = "--size 32,32,6 --voxel-size 1"


def blur(volume):
    """Takes out the aliasing of sharp edges, which depends on where the pixels lie."""
    for axis in (1, 2):
        for _ in range(2):
            volume = (np.roll(volume, 1, axis) + 2 * volume + np.roll(volume, -1, axis)) / 4
    return volume


def write_vectors(setup, vectors, sample=SAMPLE):
    np.savetxt("vectors.txt", vectors.reshape(-1, 12))
    setup.write(setup.project(sample, vectors))
    return "p.h5 --line-integrals --vectors vectors.txt"


@pytest.mark.parametrize(
    "setup",
    [
        CONE,
        replace(CONE, cone=None, tilt=-30),
        replace(CONE, tilt=0, angles=np.arange(110) * 2.0),
        replace(CONE, tilt=0, center=10.2),
        replace(CONE, tilt=0, height=1),
    ],
    ids=["cone", "parallel", "short scan", "offset axis", "fan"],
)
def test_the_vectors_of_an_ordinary_scan_give_its_volume(setup):
    grid = "--size 32,32,1" if setup.height == 1 else GRID
    expected = make_volume(f"{setup.scan(SAMPLE)} {grid}")
    assert error(make_volume(f"{write_vectors(setup, setup.get_vectors())} {grid}"), expected) < 1e-4


def test_a_detector_parallel_to_the_board_need_not_turn():
    expected = make_volume(f"{CONE.scan(SAMPLE)} {GRID}")
    vectors = CONE.get_vectors()
    vectors[:, 2:] = np.eye(3)[:2]
    scan = f"{write_vectors(replace(CONE, width=72, height=72), vectors)} {GRID}"
    volume = make_volume(scan)
    assert error(blur(volume), blur(expected)) < 0.02
    assert error(make_volume(f"{scan} --device-memory 3M --bin 1"), volume) < 1e-5
    succeed(f"sweep {scan} --parameter z --range=-0.5,0.5,1 -o s.h5")
    assert error(read_volume("s.h5"), volume[2:4]) < 1e-4


def test_the_orbit_may_have_any_axis():
    setup = replace(CONE, tilt=0, height=64)
    expected = make_volume(f"{setup.scan(SAMPLE)} {GRID}")
    frame = rotate(70, 20, 0)
    scan = write_vectors(setup, setup.get_vectors())
    np.savetxt("vectors.txt", (setup.get_vectors() @ frame.T).reshape(-1, 12))
    assert error(make_volume(f"{scan} {GRID} --rotate 70,20,0"), expected) < 1e-4


@pytest.mark.parametrize("cone", [None, (150, 150)])
def test_a_pitched_and_yawed_detector_gives_the_same_volume(cone):
    upright = replace(CONE, cone=cone)
    expected = blur(make_volume(f"{upright.scan(SAMPLE)} {GRID}"))
    leaning = replace(upright, pitch=-25, yaw=15, roll=2)
    scan = f"{leaning.scan(SAMPLE)} {GRID}"
    volume = make_volume(scan)
    assert error(blur(volume), expected) < 0.02
    succeed(f"sweep {scan} --parameter center --range 31.8,33.8,1 --slice 0.5 -o s.h5")
    assert error(read_volume("s.h5")[1], volume[3]) < 1e-4
    # The solvers take the detector as it is.
    solved = blur(make_volume(f"{scan} --algorithm cgls --iterations 5 --padding 0"))
    assert (
        error(solved, blur(make_volume(f"{upright.scan(SAMPLE)} {GRID} --algorithm cgls --iterations 5 --padding 0")))
        < 0.05
    )


def test_the_axis_is_found_on_such_a_detector():
    setup = replace(CONE, width=96, height=80, center=50.3, tilt=32, roll=0.6, pitch=-20, yaw=8, cone=(200, 200))
    scan = replace(setup, tilt=30, roll=0).write(setup.project(Laminate([-4, 4], 12)), noise=0.005)
    found = json.loads(succeed(f"align {scan} --json"))
    assert abs(found["center"] - 50.3) < 0.05
    assert np.allclose([found["tilt"], found["roll"]], [32, 0.6], atol=0.1)


@pytest.mark.parametrize(("tilt", "note"), [(0, "tomosynthesis"), (45, "of the turn unseen")])
def test_a_short_arc_focuses_each_ball_and_says_what_is_missing(tilt, note):
    setup = replace(CONE, tilt=tilt, angles=np.arange(-25, 26) * 1.0)
    volume = make_doubtful_volume(f"{setup.scan(balls((6, -7, 2, 2, 0.1)))} --size 33,33,9", note)
    # As in a parallel beam, the middle of a ball has the share of its value that the arc has of the frequencies.
    assert np.allclose(np.argwhere(volume > 0.9 * volume.max()).mean(0), [6, 9, 22], atol=0.7)
    assert volume[6, 9, 22] == pytest.approx(0.1 * np.cos(np.radians(tilt)) * 51 / 180, rel=0.15)


def test_paths_that_are_no_circle_are_refused():
    for path in [np.outer(np.linspace(-20, 20, 120), [0, 0, 1]), None]:
        vectors = CONE.get_vectors()
        if path is None:
            vectors[:, 0], vectors[:, 1:] = (
                np.outer(np.linspace(-60, 60, 120), [1, 0, 0]) + [0, 150, 0],
                np.eye(3)[[1, 0, 2]],
            )
        else:
            vectors[:, :2] += path[:, None]
        refuse(f"reconstruct {write_vectors(CONE, vectors)} -o v.h5", "iterative algorithm")
    refuse(f"reconstruct {CONE.scan(SAMPLE)} --detector-pitch 90 -o v.h5", "strictly between")
