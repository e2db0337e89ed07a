"""Half acquisition: its weights, its default volume and its centre."""

import json
import tomllib
from dataclasses import replace

import numpy as np
import pytest
from conftest import disc, error, read_volume, succeed
from samples import Laminate, Setup, balls, crop, grains, make_doubtful_volume, make_volume, read_derived

ROD = balls((0, 0, 0, 50, 0.005), (25, 10, 0, 8, 0.005), (-6, -36, 0, 6, 0.008), (2, 5, 0, 4, 0.01))
SMOOTH = "--filter hann --size 104,104,1"


@pytest.mark.parametrize(
    ("center", "roll", "cone"),
    [(12.3, 0, None), (59.3, 0, None), (4.2, 0, None), (15.3, 2, None), (64.7, 0, (300, 330))],
)
def test_a_half_detector_gives_the_volume_of_a_whole_one(center, roll, cone):
    half = Setup(80, 9, center=center, roll=roll, cone=cone)
    expected = make_volume(f"{replace(half, width=140, center=center % 1 + 69).scan(ROD)} {SMOOTH}")
    assert error(disc(make_volume(f"{half.scan(ROD)} {SMOOTH}")), disc(expected)) < 0.01
    assert read_derived()["offset-axis"]


def test_a_drifting_flux_leaves_no_ring():
    half = Setup(80, 1, center=6.3)
    views = half.project(ROD)
    expected = make_volume(f"{half.write(views)} --center 6.3")
    views += np.linspace(-0.05, 0.05, len(views))[:, None, None]
    assert error(crop(make_volume(f"{half.write(views)} --center 6.3"), 100), crop(expected, 100)) < 1e-4


@pytest.mark.parametrize("cone", [None, (500, 500)])
def test_balls_at_any_radius_have_their_value_under_tilt(cone):
    places = [(0, 0), (24, 0), (0, -44)]
    scan = Setup(72, 64, tilt=30, center=54.6, cone=cone).scan(balls(*[(x, y, 0, 6, 0.02) for x, y in places]))
    image = make_volume(f"{scan} --size 105,105,1")[0]
    values = [image[51 + y : 54 + y, 51 + x : 54 + x].mean() for x, y in places]
    assert values == pytest.approx([0.02 * np.cos(np.pi / 6)] * 3, rel=0.03)


def test_the_default_volume_grows_to_the_field_in_any_parts():
    scan = Setup(80, 40, center=12.3).scan(ROD, noise=0.01)
    assert "sees a radius of 12.8 pixels, and the offset axis extends that to 67.2" in succeed(
        f"reconstruct {scan} -o whole.h5"
    )
    assert read_volume("whole.h5").shape == (40, 136, 136)
    assert error(make_volume(f"{scan} --device-memory 3M"), read_volume("whole.h5")) < 1e-5


def test_a_sample_that_every_view_holds_is_not_weighted():
    setup = Setup(80, 30, tilt=20, center=25.5)
    views = setup.project(balls(*grains(8, 15, 0)))
    views += np.linspace(0, 0.1, len(views))[:, None, None] + 0.05 * (np.arange(80) % 17 == 3)
    assert make_volume(f"{setup.write(views, noise=0.01)} --center 25.5").shape == (20, 80, 80)
    assert "offset-axis" not in read_derived()


def test_a_wide_laminate_is_sharp_beyond_the_overlap():
    sheet = Laminate([0], 10)
    scan = Setup(64, 64, tilt=30, center=10.4).scan(sheet, noise=0.01)
    image = make_doubtful_volume(f"{scan} --size 70,70,1", "rim is out of view")[0]
    assert sheet.correlate(0, image) > 0.85


def test_a_sweep_weighs_each_centre_as_reconstruct_does():
    scan = Setup(80, 1, center=12.3).scan(ROD)
    succeed(f"sweep {scan} {SMOOTH} --parameter center --range 10.3,14.3,1 -o sweep.h5")
    for index in (0, 2):
        expected = make_volume(f"{scan.replace('12.3', str(10.3 + index))} {SMOOTH}")
        assert error(read_volume("sweep.h5")[index], expected[0]) < 1e-5


def test_a_half_turn_cannot_make_up_for_the_offset():
    scan = Setup(80, 1, np.arange(90) * 2.0, center=12.3).scan(ROD)
    assert crop(make_doubtful_volume(scan, "only a full turn"), 80).shape == (1, 80, 80)


@pytest.mark.parametrize(
    "setup",
    [
        Setup(100, 2, np.arange(360.0), center=2.6),
        Setup(100, 2, np.arange(241) * 360 / 241, center=96.3, cone=(400, 440)),
        Setup(100, 2, center=18.4),
        Setup(160, 48, np.arange(120) * 3.0, tilt=30, center=154.2),
        Setup(96, 48, np.arange(120) * 3.0, tilt=-45, center=14.7, cone=(300, 600)),
    ],
)
def test_the_centre_is_found_down_to_a_narrow_overlap(setup):
    views = setup.project(Laminate([-4, 4], 12) if setup.tilt else balls((0, 0, 0, 85, 0.003), *grains(40, 80, 1)))
    views += np.linspace(0, 0.05, len(views))[:, None, None] + np.random.default_rng(1).normal(0, 0.01, setup.width)
    found = json.loads(succeed(f"align {setup.write(views, noise=0.01)} --json"))
    assert found["center"] == pytest.approx(setup.center, abs=0.1)


def test_a_narrow_overlap_under_tilt_says_what_is_missing():
    scan = Setup(64, 48, tilt=40, center=5.5).scan(balls(*grains(12, 50, 3)))
    make_doubtful_volume(f"{scan} --size 8,8,1", "rim is out of view for 16")


def test_lost_frames_keep_the_weights_and_a_half_turn_says_what_it_lacks():
    whole = Setup(80, 1, center=31.3)
    expected = make_volume(f"{whole.scan(balls((0, 0, 0, 45, 0.01)))} {SMOOTH}")
    scan = replace(whole, angles=whole.angles[7:]).scan(balls((0, 0, 0, 45, 0.01)))
    assert error(disc(make_doubtful_volume(f"{scan} {SMOOTH}", "a gap of 16 degrees")), disc(expected)) < 0.02
    scan = Setup(80, 1, np.arange(90) * 2.0, center=16.3).scan(balls((0, 0, 0, 8, 0.01), (0, 20, 0, 6, 0.02)))
    make_doubtful_volume(scan, "only a full turn would measure the rest")


def test_a_wide_board_a_little_off_the_middle_keeps_even_weights():
    make_volume(f"{Setup(64, 48, tilt=30, center=35.5).scan(Laminate([0], 4))} --size 8,8,1")
    assert "offset-axis" not in read_derived()


def test_air_at_the_other_edge_is_not_taken_for_the_axis():
    sample = balls((0, 0, 0, 8, 0.02), (30, 12, 1, 7, 0.02), (-8, -45, -2, 6, 0.03), (14, -16, 0, 5, 0.02))
    setup = Setup(80, 80, np.arange(240) * 1.5, 60, 6)
    make_doubtful_volume(f"{setup.write(setup.project(sample))} --size 8,8,1", "rim is out of view")
    assert tomllib.loads(succeed("info --record v.h5"))["center"] == pytest.approx(6, abs=0.2)
