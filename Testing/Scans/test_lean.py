"""Grids that are turned, and samples that lean."""

import json
import tomllib
from dataclasses import replace
from functools import cache

import h5py
import numpy as np
import pytest
from conftest import error, read_volume, refuse, succeed
from samples import Laminate, Setup, balls, grains, lean, make_volume, rotate

BOARD = Laminate([-4, 4], 12)
SETUP = Setup(96, 64, np.arange(150) * 2.4, 30)


@cache
def project_board(height=5):
    return SETUP.project(lean(BOARD, rotate(2, -3), height))


def write_board():
    return f"{SETUP.write(project_board(), noise=0.01)} --center {SETUP.center}"


@pytest.mark.parametrize("options", ["", "--algorithm cgls --iterations 8"])
def test_a_turned_grid_says_where_its_voxels_lie(options):
    place = np.array([9, -6, 4])
    scan = SETUP.scan(balls((*place, 3, 0.1)))
    volume = make_volume(f"{scan} --size 33,31,21 --offset 4,-2,1 --rotate 10,-20,30 {options}")
    with h5py.File("v.h5") as file:
        origin, direction = (file["exchange/data"].attrs[name] for name in ["origin", "direction"])
    assert np.allclose(direction[::-1, ::-1], rotate(10, -20, 30))
    assert np.allclose(origin[::-1] + rotate(10, -20, 30) @ [16, 15, 10], [4, -2, 1])
    index = np.argwhere(volume > volume.max() / 2).mean(0)[::-1]
    assert np.allclose(origin[::-1] + rotate(10, -20, 30) @ index, place, atol=0.2)


def test_the_plane_and_its_height_are_found():
    found = json.loads(succeed(f"align {write_board()} --level --json"))
    assert np.allclose([found["rotate_x"], found["rotate_y"]], [2, -3], atol=0.1)
    assert np.allclose([found["height"], found["thickness"]], [5, 8], atol=0.5)


def test_level_slices_show_whole_layers_and_are_replayed():
    volume = make_volume(f"{write_board()} --size 60,60,17 --level")
    assert min(BOARD.correlate(0, volume[4]), BOARD.correlate(1, volume[12])) > 0.9
    assert "Level:" not in succeed("reconstruct --config v.h5 -o again.h5")
    assert np.array_equal(read_volume("again.h5"), volume)

    SETUP.write(project_board(-3), "lower.h5")
    succeed("reconstruct lower.h5 --config v.h5 -o lower-volume.h5")
    assert BOARD.correlate(0, read_volume("lower-volume.h5")[4]) > 0.9
    assert (
        BOARD.correlate(0, make_volume(f"{write_board()} --size 60,60,17 --offset 0,0,5")[4])
        < BOARD.correlate(0, volume[4]) - 0.03
    )


def test_a_levelled_quick_look_replays_at_full_size():
    setup = replace(SETUP, height=96)
    scan = f"{setup.write(setup.project(lean(Laminate([-12, 12], 28), rotate(2, -3))))} --center {SETUP.center}"
    quick = make_volume(f"{scan} --level --bin 2")
    succeed("reconstruct --config v.h5 --bin 1 -o full.h5")
    assert quick.shape[0] > 12 + 4
    assert np.allclose(read_volume("full.h5").shape, 2 * np.array(quick.shape), atol=1)


@pytest.mark.parametrize("tilt", [30, 0])
def test_a_solver_models_the_sample_around_a_grid_on_its_side(tilt):
    scan = replace(SETUP, tilt=tilt).scan(balls(*grains(40, 30, 1, (-8, 8))))
    job = f"{scan} --algorithm cgls --iterations 10 --size 16,16,16 --offset 0,0,0"
    turned = make_volume(f"{job} --rotate 90,0,0")
    assert error(np.rot90(turned, -1, (0, 1)), make_volume(job)) < 0.15


def test_level_keeps_a_turn_about_z():
    make_volume(f"{write_board()} --size 8,8,2 --level --rotate 0,0,70")
    rotation = tomllib.loads(succeed("info --record v.h5"))["rotate"]
    assert rotation[2] == 70
    assert np.allclose(rotate(*rotation)[:, 2], rotate(2, -3)[:, 2], atol=2e-3)


@pytest.mark.parametrize("rows", [[(3, 2, 0, 20, 0.02)], grains(60, 30, 4, (-22, 22))], ids=["ball", "cloud"])
def test_a_sample_without_a_plane_says_so(rows):
    refuse(f"reconstruct {SETUP.scan(balls(*rows), noise=0.005)} --level -o v.h5", "shows no plane")


@pytest.mark.parametrize(
    ("options", "best", "single"),
    [
        ("z --range 5,11,1 --rotate 2,-3,0", "z 9", "--rotate 2,-3,0 --offset 0,0,7"),
        ("rotate-x --range=-2,6,2 --rotate 0,-3,20 --slice 9", None, "--rotate 2,-3,20 --offset 0,0,9"),
        ("rotate-y --range=-7,1,2 --rotate 2,0,0 --slice 9", "rotate-y -3", "--rotate 2,-3,0 --offset 0,0,9"),
    ],
)
def test_a_sweep_turns_or_lifts_its_slice(options, best, single):
    scan = f"{write_board()} --size 60,60,1"
    summary = succeed(f"sweep {scan} -o s.h5 --parameter {options}")
    assert best is None or f"Best:     {best}\n" in summary
    assert error(read_volume("s.h5")[2], make_volume(f"{scan} {single}")[0]) < 1e-4


def test_the_simulator_leans_its_sample():
    for name, turn in [("a", "0,0,0"), ("b", "4,-3,20")]:
        succeed(f"simulate {name}.h5 --width 96 --views 150 --lean {turn}")
    upright, leaning = (
        make_volume(f"{words} --tilt 30 --center 47.5 --size 80,80,1") for words in ["a.h5", "b.h5 --rotate 4,-3,20"]
    )
    assert error(leaning, upright) < 0.15
