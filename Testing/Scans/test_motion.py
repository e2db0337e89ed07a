"""Shifts that are given, and shifts that the views show."""

import json
import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import error, read_volume, refuse, run, succeed
from samples import Laminate, Setup, balls, grains, lumps, make_doubtful_volume, make_volume, read_derived

BOARD = Laminate([-4, 4], 12)
STILL = Setup(64, 48, np.arange(120) * 3.0, 30, 33.2)
GRID = "--size 40,40,16 --offset 0,0,0"


def leave_out_translation(setup, shifts):
    moves = setup.get_vectors()[:, 2:].reshape(-1, 3)
    return shifts - (moves @ np.linalg.lstsq(moves, shifts.ravel(), rcond=None)[0]).reshape(-1, 2)


def wobble(setup, jitter=1.0):
    phi = np.radians(setup.angles)
    shifts = np.random.default_rng(1).normal(0, jitter, (len(phi), 2)) + np.c_[np.sin(3 * phi), np.cos(2 * phi)]
    return replace(setup, shifts=leave_out_translation(setup, shifts - shifts.mean(0)))


SHAKY = wobble(STILL)


@cache
def project_board(is_shaky):
    return (SHAKY if is_shaky else STILL).project(BOARD)


def measure_miss(setup, found, name="found.txt"):
    miss = np.loadtxt(name) + [found["center"] - setup.center, 0] - setup.shifts
    return np.sqrt(np.mean(leave_out_translation(setup, miss) ** 2))


@pytest.mark.parametrize(
    ("still", "options"),
    [
        (STILL, ""),
        (replace(STILL, cone=(150, 150)), ""),
        (replace(STILL, center=12.4, tilt=0), ""),
        (STILL, "--bin 2 --view-step 2 --columns 2,62"),
        (STILL, "--algorithm cgls --iterations 1 --padding 0"),
    ],
    ids=["parallel", "cone", "offset axis", "quick look", "solver"],
)
def test_whole_shifts_give_the_volume_of_a_still_scan(still, options):
    sample = balls(*grains(12, 15, 1))
    shifts = 2.0 * np.random.default_rng(0).integers(-1, 2, (120, 2))
    np.savetxt("shifts.txt", shifts)
    grid = f"--size 16,16,4 {options}"
    expected = make_volume(f"{still.scan(sample)} {grid}")
    moved = replace(still, shifts=shifts).scan(sample)
    # An offset axis has less overlap to share out.
    assert error(make_volume(f"{moved} {grid} --shifts shifts.txt"), expected) < (0.02 if still.tilt == 0 else 1e-3)
    assert error(make_volume(f"{moved} {grid}"), expected) > 0.1


@pytest.mark.parametrize(("center", "shift"), [(33.2, 12), (8.3, -9)])
def test_one_stray_view_does_not_change_how_the_others_are_weighted(center, shift):
    still = replace(STILL, center=center, tilt=30 if center > 30 else 0)
    sample = BOARD if center > 30 else balls(*grains(30, 35, 1))
    expected = make_volume(f"{still.scan(sample)} {GRID}")
    shifts = np.outer(np.arange(120) == 40, [shift, 0])
    np.savetxt("shifts.txt", shifts)
    assert (
        error(make_volume(f"{replace(still, shifts=shifts).scan(sample)} {GRID} --shifts shifts.txt"), expected) < 0.05
    )


def test_one_stray_row_of_the_table_does_not_mislead_the_search_for_the_axis():
    np.savetxt("shifts.txt", np.outer(np.arange(120) == 40, [40, 0]))
    found = json.loads(succeed(f"align {STILL.write(project_board(False))} --shifts shifts.txt --json"))
    assert abs(found["center"] - STILL.center) < 0.05


def test_the_shifts_of_a_tilted_half_turn_are_found_about_a_given_centre():
    setup = wobble(replace(STILL, angles=np.arange(90) * 2.0), 0.5)
    scan = setup.write(setup.project(BOARD), noise=0.005)
    refuse(f"reconstruct {scan} --motion -o v.h5", "give --center")
    found = json.loads(succeed(f"align {scan} --center 33.2 --motion --save-shifts found.txt --json"))
    assert (found["center"], found["center_uncertainty"]) == (33.2, None)
    assert measure_miss(setup, found) < 0.1


def test_a_sweep_of_centres_gets_shifts_about_the_true_one():
    options = "--motion --parameter center --range 31.2,35.2,1 --slice 4 --size 40,40,1 -o s.h5"
    assert "Best:     center 33.2\n" in succeed(f"sweep {SHAKY.write(project_board(True))} {options}")


def test_project_and_sweep_take_shifts():
    np.savetxt("shifts.txt", np.tile([3, -2], (120, 1)))
    scan = STILL.scan(balls(*grains(12, 15, 1)))
    make_volume(f"{scan} --size 40,40,9")
    for name, options in [("a", ""), ("b", "--shifts shifts.txt")]:
        succeed(f"project v.h5 -o {name}.h5 --tilt 30 --views 120 --width 64 --height 48 {options}")
    assert error(read_volume("b.h5")[:, :-2, 3:], read_volume("a.h5")[:, 2:, :-3]) < 1e-5
    moved = f"{STILL.write(np.roll(read_volume('p.h5'), (-2, 3), (1, 2)))} --shifts shifts.txt"
    succeed(f"sweep {moved} --size 40,40,1 --parameter center --range 32.2,34.2,1 -o s.h5")
    assert error(read_volume("s.h5")[1], make_volume(f"{moved} --size 40,40,1 --center 33.2")[0]) < 1e-4


def test_the_axis_is_found_behind_given_shifts():
    np.savetxt("shifts.txt", SHAKY.shifts)
    found = json.loads(succeed(f"align {SHAKY.write(project_board(True))} --shifts shifts.txt --json"))
    assert abs(found["center"] - STILL.center) < 0.05


@pytest.mark.parametrize("cone", [None, (160, 160)])
def test_the_shifts_of_a_wide_striped_board_are_found_with_its_tilt(cone):
    setup = replace(SHAKY, cone=cone)
    stripes = np.random.default_rng(2).normal(0, 0.03, 64) * (np.arange(64) % 7 == 3)
    scan = replace(setup, tilt=31.5).write(setup.project(BOARD) + stripes, noise=0.01)
    found = json.loads(succeed(f"align {scan} --motion --save-shifts found.txt --preview plot.png --json"))
    assert measure_miss(setup, found) < 0.05
    assert abs(found["tilt"] - 30) < 0.2
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("span", [180, 360])
def test_slow_drift_is_found_in_tomography(span):
    setup = wobble(Setup(64, 32, np.arange(96) * span / 96, 0, 30.4), 0.5)
    scan = setup.write(setup.project(balls(*grains(30, 22, 2, (-14, 14)))), noise=0.003)
    found = json.loads(succeed(f"align {scan} --motion --save-shifts found.txt --json"))
    assert measure_miss(setup, found) < 0.1


def wobble_along_rows(setup):
    shifts = wobble(setup).shifts
    return replace(setup, shifts=shifts * [1, 0])


@pytest.mark.parametrize("span", [180, 360])
def test_the_mass_of_a_large_body_shows_its_slow_drift(span):
    setup = wobble_along_rows(Setup(128, 1, np.arange(150) * span / 150, 0, 62.4))
    found = json.loads(succeed(f"align {setup.scan(lumps(45), noise=0.003)} --motion --save-shifts found.txt --json"))
    assert measure_miss(setup, found) < min(0.05, found["shifts_uncertainty"][0])
    assert found["shifts_uncertainty"][0] < 0.2


@pytest.mark.parametrize(("span", "reach"), [(180, 45), (360, 45), (180, 110), (360, 110)])
def test_a_large_body_that_stands_still_gets_no_drift(span, reach):
    setup = Setup(128, 1, np.arange(150) * span / 150, 0, 62.4)
    assert run(f"align {setup.scan(lumps(reach), noise=0.003)} --motion --save-shifts found.txt").returncode == 0
    assert not np.loadtxt("found.txt").any()


def test_a_wide_body_loses_its_jitter_and_says_that_a_drift_stays():
    setup = wobble_along_rows(Setup(128, 1, np.arange(150) * 2.4, 0, 62.4))
    result = run(f"align {setup.scan(lumps(110), noise=0.003)} --motion --save-shifts found.txt --json")
    assert "cannot show a slow drift along the rows" in result.stderr
    found = json.loads(result.stdout)
    assert measure_miss(setup, found) < found["shifts_uncertainty"][0]
    assert np.diff((np.loadtxt("found.txt") - setup.shifts)[:, 0]).std() < 0.2 * np.diff(setup.shifts[:, 0]).std()


def test_the_rows_of_a_tall_body_show_its_vertical_drift():
    still = Setup(48, 40, np.arange(72) * 2.5, 0, 23.2)
    phi = np.radians(still.angles)
    setup = replace(still, shifts=np.c_[0 * phi, np.cos(2 * phi) + np.sin(4 * phi) / 2])
    result = run(f"align {setup.scan(lumps(17), noise=0.003)} --motion --save-shifts found.txt --json")
    assert measure_miss(setup, json.loads(result.stdout)) < 0.1


def test_a_measured_scan_that_stood_still_gets_no_shifts(outside):
    assert run(f"align {outside}/scans/tooth.h5 --tilt 0 --motion --save-shifts found.txt").returncode == 0
    assert not np.loadtxt("found.txt").any()


def test_found_shifts_sharpen_the_volume_and_are_replayed():
    expected = make_volume(f"{STILL.write(project_board(False))} --center {STILL.center} {GRID}")
    scan = SHAKY.write(project_board(True))
    volume = make_volume(f"{scan} --motion {GRID}")
    assert error(volume, expected) < 0.05
    assert read_derived()["found"] == "center,motion"
    assert "Motion:" not in succeed("reconstruct --config v.h5 -o again.nrrd")
    succeed("reconstruct --config again.nrrd -o again.h5")
    assert np.array_equal(read_volume("again.h5"), volume)

    STILL.write(project_board(False), "other.h5")
    assert "Motion:" in succeed("reconstruct other.h5 --config v.h5 -o other-volume.h5")
    assert error(read_volume("other-volume.h5"), expected) < 0.02


def test_a_still_scan_stays_as_it_is():
    scan = f"{STILL.write(project_board(False), noise=0.02)} --center {STILL.center} {GRID}"
    assert error(make_volume(f"{scan} --motion"), make_volume(scan)) < 0.02


@pytest.mark.parametrize(("jitter", "drift", "doubt"), [(0.3, 0, "jump about"), (0, 1.5, "disagree by about")])
def test_motion_is_pointed_out(jitter, drift, doubt):
    slow = np.sin(np.radians(STILL.angles)[:, None] * [3, 2])
    setup = replace(STILL, shifts=np.random.default_rng(0).normal(0, jitter, (120, 2)) + drift * slow)
    make_doubtful_volume(f"{setup.write(setup.project(BOARD), noise=0.01)} {GRID}", doubt)


def test_the_search_keeps_to_the_least_memory_that_it_asks_for():
    setup = replace(SHAKY, width=128, center=65.2)
    job = f"reconstruct {setup.write(setup.project(BOARD))} --motion --level {GRID} -o v.h5"
    least = re.search(r"--host-memory (\d+M)", refuse(f"{job} --host-memory 2M", "The least"))[1]
    succeed(f"{job} --host-memory {least}")
    record = tomllib.loads(succeed("info --record v.h5"))
    np.savetxt("found.txt", record["found-shifts"])
    assert measure_miss(setup, record) < 0.05


@pytest.mark.parametrize("case", ["offset axis", "vectors"])
def test_other_geometries_are_matched_too(case):
    setup = replace(SHAKY, center=15.3) if case == "offset axis" else SHAKY
    scan = setup.write(setup.project(BOARD), noise=0.005)
    if case == "vectors":
        np.savetxt("vectors.txt", STILL.get_vectors().reshape(-1, 12))
        scan = "p.h5 --line-integrals --vectors vectors.txt"
    assert run(f"reconstruct {scan} --motion {GRID} -o v.h5").returncode == 0
    record = tomllib.loads(succeed("info --record v.h5"))
    np.savetxt("found.txt", record["found-shifts"])
    assert measure_miss(setup, record | ({"center": setup.center} if case == "vectors" else {})) < 0.05


def test_blank_views_get_no_shift_and_spoil_no_other():
    views = project_board(True).copy()
    views[[17, 60]] = np.nan
    found = json.loads(succeed(f"align {SHAKY.write(views)} --motion --save-shifts found.txt --json"))
    shifts = np.loadtxt("found.txt")
    assert not shifts[[17, 60]].any()
    shifts[[17, 60]] = SHAKY.shifts[[17, 60]]
    np.savetxt("found.txt", shifts)
    assert measure_miss(SHAKY, found) < 0.05


def test_noise_gets_no_shifts():
    scan = STILL.write(np.zeros((120, 48, 64)), noise=0.02)
    refuse(f"reconstruct {scan} --center 33 --motion -o v.h5", "cannot decide their shifts")


def test_upright_rods_show_no_shift_down_the_columns():
    setup = wobble(Setup(64, 32, np.arange(96) * 3.75, 0, 30.4), 0.5)
    rods = balls(*grains(14, 22, 2, (0, 0)))
    views = setup.project(lambda points, rays: rods(points * [1, 1, 0], rays))
    make_doubtful_volume(f"{setup.write(views, noise=0.005)} --motion --size 40,40,2", "down the columns")


def test_the_simulator_moves_its_views_by_the_shifts_that_it_saves():
    options = "--width 48 --views 40 --phantom balls --tilt 0"
    succeed(f"simulate a.h5 {options}")
    succeed(f"simulate b.h5 {options} --jitter 1 --drift 3 --save-shifts true.txt")
    middles = []
    for name in ["a.h5", "b.h5"]:
        with h5py.File(name) as file:
            views, flat, dark = (file[f"exchange/data{end}"][:] * 1.0 for end in ["", "_white", "_dark"])
        integrals = -np.log((views - dark[0]) / (flat[0] - dark[0]))
        middles.append(np.einsum("nvu,avu->na", integrals, np.indices((48, 48))[::-1]) / integrals.sum((1, 2))[:, None])
    assert np.loadtxt("true.txt").std() > 1
    assert np.sqrt(np.mean((middles[1] - middles[0] - np.loadtxt("true.txt")) ** 2)) < 0.3


def test_outputs_are_checked_before_the_search():
    scan = STILL.write(project_board(False))
    refuse(f"align {scan} --save-shifts found.txt", "--save-shifts needs --motion")
    refuse(f"align {scan} --motion --save-shifts p.h5 --overwrite", "the scan itself")
    refuse(f"align {scan} --motion --preview plot.jpg", "must end in .png")
