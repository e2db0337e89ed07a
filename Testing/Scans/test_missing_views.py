"""Lost frames, missing wedges and repeated turns."""

from dataclasses import replace

import numpy as np
import pytest
from conftest import Scan, disc, error
from samples import Laminate, Setup, balls, grains, make_doubtful_volume, make_volume

GRAINS = balls(*grains(14, 20, 3))


def lose(setup, sample, count, options="--size 48,48,1"):
    """The arguments for a scan without some views, and the whole scan's volume."""
    views, kept = setup.project(sample), np.r_[:100, 100 + count : len(setup.angles)]
    options += f" --center {setup.center}"
    whole = make_volume(f"{setup.write(views)} {options}")
    return f"{replace(setup, angles=setup.angles[kept]).write(views[kept])} {options}", whole


@pytest.mark.parametrize(("tilt", "cone"), [(0, None), (30, None), (0, (300, 330)), (30, (300, 330))])
def test_a_few_lost_frames_are_bridged(tilt, cone):
    scan, whole = lose(Setup(60, 40, np.arange(360.0), tilt, cone=cone), GRAINS, 6)
    assert error(make_volume(scan), whole) < (0.012 if tilt or not cone else 0.04)


@pytest.mark.parametrize(("tilt", "roll"), [(30, 0), (-50, 0), (30, 10)])
def test_partners_fill_a_wedge_under_tilt(tilt, roll):
    scan, whole = lose(Setup(60, 56, np.arange(240) * 1.5, tilt, roll=roll), GRAINS, 27)
    filled = make_doubtful_volume(scan, "40.5 degrees of the turn unseen")
    assert error(disc(filled), disc(whole)) < 0.04
    assert error(make_doubtful_volume(f"{scan} --device-memory 2M", "unseen"), filled) < 1e-5


def test_partners_fill_a_wedge_of_a_tilted_cone():
    scan, whole = lose(Setup(60, 56, np.arange(240) * 1.5, 30, cone=(300, 300)), GRAINS, 27)
    assert error(disc(make_doubtful_volume(scan, "40.5 degrees of the turn unseen")), disc(whole)) < 0.06


def test_partners_fill_a_wedge_of_a_wide_sample():
    scan, whole = lose(Setup(64, 64, np.arange(240) * 1.5, 30), Laminate([-5, 0, 5], 16), 27)
    filled = make_doubtful_volume(scan, "unseen")
    assert np.corrcoef(disc(filled)[0], disc(whole)[0])[0, 1] > 0.99


def test_what_the_angles_lack_or_repeat_is_said():
    def scan(angles, **more):
        return Setup(60, 24, angles, **more).scan(GRAINS)

    make_doubtful_volume(scan(np.arange(90) * 2.0, tilt=30), "of the frequencies that a full turn would")
    make_doubtful_volume(scan(np.arange(70) * 2.0), "a wedge of 40 degrees of the half turn")
    make_doubtful_volume(scan(np.arange(92) * 2.0, cone=(200, 200)), "this fan needs 196.8")
    make_doubtful_volume(scan(np.arange(174) * 2.0, tilt=30, cone=(200, 200)), "a gap of 14 degrees")
    make_doubtful_volume(scan(np.arange(150) * 7.2), "3.0 turns")
    make_volume(scan(np.arange(89) * 137.508))


@pytest.mark.parametrize("options", ["", "--algorithm cgls --iterations 3"])
def test_the_wedge_of_an_aborted_scan_is_recorded(options):
    scan = Scan.simulate("--width 48 --height 36 --views 90")
    options += " --tilt 30 --center 23.5"
    scan.views[80:] = 0
    aborted = make_doubtful_volume(f"{scan.write_exchange()} {options}", "40 degrees of the turn unseen")
    scan.views, scan.angles = scan.views[:80], scan.angles[:80]
    assert error(aborted, make_doubtful_volume(f"{scan.write_exchange()} {options}", "unseen")) < 1e-4
