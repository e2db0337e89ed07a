"""`lamino align`, `lamino sweep`, and the automatic centre."""

import json
import re
import tomllib

import numpy as np
import pytest
from conftest import Scan, error, read_volume, reconstruct, refuse, succeed, write_line_integrals
from samples import Laminate, Setup, balls, grains

SIZE = "--width 128 --height 96 --views 180"
ASKEW = f"{SIZE} --tilt -38 --roll 1.2 --center 70.3 --photons 3000 --stripes 0.05"
NEUTRON = "neutron_sinogram.tif --sinogram --angle-range 0,360 --endpoint --air-columns 0,30"


def align(arguments):
    return json.loads(succeed(f"align --json {arguments}"))


def sweep(arguments):
    """The slices, each value's score, and the best value."""
    printed = succeed(f"sweep -o sweep.h5 --overwrite {arguments}")
    scores = {float(value): float(score) for value, score in re.findall(r"^ +([-\d.]+) +(\S+)$", printed, re.MULTILINE)}
    return read_volume("sweep.h5"), scores, float(re.search(r"Best: +\w+ ([-\d.]+)", printed)[1])


@pytest.mark.parametrize(
    "options", ["", "--center 66", "--bin 2", "--rows 45,51 --columns 9,120", "--view-step 2 --rings"]
)
def test_align_gives_stored_pixels_and_degrees(options):
    Scan.simulate(f"{ASKEW} --phantom board --sample-scale 2")
    found = align(f"simulated.h5 --tilt -36 {options}")
    for key, truth, tolerance in (("center", 70.3, 0.25), ("tilt", -38, 0.2), ("roll", 1.2, 0.1)):
        assert found[key] == pytest.approx(truth, abs=tolerance)
        assert abs(found[key] - truth) / 5 < found[f"{key}_uncertainty"] < tolerance


def test_reconstruct_applies_prints_and_records_what_it_found():
    Scan.simulate(ASKEW)
    found = align("simulated.h5 --tilt -40")
    aligned = reconstruct("simulated.h5 --align", tilt=-40)
    record = tomllib.loads(succeed("info --record v.h5"))
    assert [record[key] for key in ("center", "tilt", "roll")] == [found[key] for key in ("center", "tilt", "roll")]
    assert error(aligned, reconstruct("simulated.h5 --center 70.3 --roll 1.2", tilt=-38)) < 0.02

    printed = succeed("reconstruct simulated.h5 --tilt -38 --roll 1.2 -o w.h5")
    center = tomllib.loads(succeed("info --record w.h5"))["center"]
    assert center == pytest.approx(70.3, abs=0.05)
    assert f"centre {center} +- " in printed
    assert error(read_volume("w.h5"), reconstruct(f"simulated.h5 --center {center} --roll 1.2", tilt=-38)) == 0


@pytest.mark.parametrize("views", [90, 91, 110, 150, 180])
@pytest.mark.parametrize("rows", ["0,96", "47,48"])
def test_tomography_over_a_half_or_a_full_turn_between_empty_rows(views, rows):
    scan = Scan.simulate(f"{SIZE} --tilt 0 --center 55.8 --photons 3000 --stripes 0.05")
    top, bottom = map(int, rows.split(","))
    scan.views, scan.angles = scan.views[:views, top:bottom], scan.angles[:views]
    scan.flats, scan.darks = scan.flats[:, top:bottom], scan.darks[:, top:bottom]
    assert align(f"{scan.write_exchange()} --tilt 0")["center"] == pytest.approx(55.8, abs=0.25)


def test_shuffled_repeated_and_blank_views():
    scan = Scan.simulate(ASKEW)
    order = np.random.default_rng(1).permutation(np.r_[:180, 0, 7])
    scan.views, scan.angles = scan.views[order], scan.angles[order]
    scan.views[[5, 50]] = 0
    assert align(f"{scan.write_exchange()} --tilt -38")["center"] == pytest.approx(70.3, abs=0.05)


def test_a_sample_that_never_moves_only_confirms_the_middle():
    v, u = np.mgrid[:64, :96]

    def write_ball(center):
        ball = 0.05 * np.sqrt(np.maximum(20**2 - (u - center) ** 2 - (v - 30) ** 2, 0))
        return write_line_integrals(ball + np.random.default_rng(2).normal(0, 0.01, (60, 64, 96)))

    reconstruct(write_ball(47.5))
    assert tomllib.loads(succeed("info --record v.h5"))["center"] == 47.5
    refuse(f"align {write_ball(47.5)} --tilt 0", "cannot decide")
    refuse(f"reconstruct {write_ball(60)} --tilt 30 -o w.h5", "cannot decide")


@pytest.mark.parametrize("seed", range(4))
def test_drifting_stripes_decide_nothing(seed):
    random = np.random.default_rng(seed)
    views = random.normal(0, 0.007, (180, 96, 128)) + np.linspace(0, 1, 180)[:, None, None] * random.normal(
        0, 0.03, 128
    )
    refuse(f"reconstruct {write_line_integrals(views)} --tilt 30 -o v.h5", "cannot decide")


def test_a_wide_stripe_is_no_axis_in_a_half_turn():
    views = 0.2 * Scan.simulate(f"{SIZE} --tilt 0 --center 67.3 --photons 50000").line_integrals()[:90]
    views[:, :, 79:82] += 0.2
    assert align(f"{write_line_integrals(views)} --tilt 0 --angle-range 0,180")["center"] == pytest.approx(
        67.3, abs=0.25
    )


def test_a_sample_near_the_top_and_a_few_dropped_views():
    scan = Scan.simulate("--width 128 --height 160 --views 180 --center 67.3 --photons 20000")
    kept = np.r_[:40, 45:180]
    scan.views, scan.angles = scan.views[kept, 64:], scan.angles[kept]
    scan.flats, scan.darks = scan.flats[:, 64:], scan.darks[:, 64:]
    found = align(f"{scan.write_exchange()} --tilt 32")
    assert (found["center"], found["tilt"], found["roll"]) == pytest.approx((67.3, 30, 0), abs=0.1)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("tilt", "turn", "rows"), [(30, 360, 64), (0, 360, 1), (0, 180, 64), (0, 180, 1)])
def test_noise_and_stripes_alone_decide_nothing(seed, tilt, turn, rows):
    random = np.random.default_rng(seed)
    views = (
        random.normal(0, 0.02, (90, rows, 128))
        + seed * random.normal(0, 0.02, 128)
        + seed / 2 * random.normal(0, 0.02, (90, 1, 1))
    )
    refuse(f"align {write_line_integrals(views)} --tilt {tilt} --angle-range 0,{turn}", "cannot decide")


def test_what_else_cannot_decide():
    refuse(f"align {write_line_integrals(np.zeros((40, 48, 64)))} --tilt 30", "cannot decide")
    refuse("reconstruct p.h5 --line-integrals --tilt 30 -o v.h5", "give --center")
    Scan.simulate(ASKEW)
    refuse("align simulated.h5 --tilt -38 --angle-range 0,180", "from a full turn")
    refuse("align simulated.h5 --tilt 0 --angle-range 0,120", "a half turn or more")
    named = re.search(r"a tilt of (\S+) degrees", refuse("align simulated.h5 --tilt 38", "Change the sign"))[1]
    # It is the tilt that the right sign gives, to one decimal.
    assert round(abs(float(named) - align("simulated.h5 --tilt -38")["tilt"]), 6) <= 0.05


def test_measured_scans(outside):
    for scan, center in (("tooth.h5", 295.9), (NEUTRON, 244.75)):
        scan = f"{outside}/scans/{scan} --tilt 0"
        assert align(scan)["center"] == pytest.approx(center, abs=0.5)
        assert sweep(f"{scan} --rings --parameter center --range {center - 6},{center + 6},1")[2] == pytest.approx(
            center, abs=1
        )
    diamond = f"{outside}/scans/diad/k11-18014.nxs --angles-path /entry/imaging/gts_theta_value --tilt 0"
    refuse(f"align {diamond}", "cannot decide")


@pytest.mark.parametrize(
    ("parameter", "values"),
    [("center", "67.3,73.3,1.5"), ("center", "90.3,50.3,-10"), ("tilt", "-42,-34,2"), ("roll", "-1.2,3.6,1.2")],
)
@pytest.mark.parametrize("options", ["--slice 2", "--bin 2 --pixel-size 0.5 --filter hann --rings --slice 1mm"])
def test_each_slice_of_a_sweep_is_that_of_reconstruct(parameter, values, options):
    Scan.simulate(ASKEW)
    truth = {"center": 70.3, "tilt": -38, "roll": 1.2}

    def describe(axis):
        return f"simulated.h5 --center {axis['center']} --roll {axis['roll']} --size 60,70,1"

    slices, scores, best = sweep(f"{describe(truth)} --tilt -38 {options} --parameter {parameter} --range {values}")
    first, last, _ = map(float, values.split(","))
    assert list(scores) == pytest.approx(np.linspace(first, last, 5))
    assert best == truth[parameter] == max(scores, key=scores.get)
    for index in (0, 1, 4):
        axis = truth | {parameter: list(scores)[index]}
        expected = reconstruct(f"{describe(axis)} {options.split('--slice')[0]} --offset 0,0,2", axis["tilt"])
        assert error(slices[index], expected[0]) < 1e-5


def test_a_sweep_replays_and_refuses_bad_ranges(scan):
    options = "simulated.h5 --tilt 30 --parameter roll"
    slices, scores, _ = sweep(f"{options} --range -0.1,0.2,0.1 --preview sheet.png")
    assert list(scores) == [-0.1, 0, 0.1, 0.2]
    succeed("sweep --config sweep.h5 -o again.h5")
    assert error(read_volume("again.h5"), slices) == 0
    for values, cause in (
        ("1,2,0", "must lead"),
        ("2,1,1", "must lead"),
        ("0,1,1e-9", "at most"),
        ("1,2", "three values"),
    ):
        refuse(f"sweep {options} -o x.h5 --range {values}", cause)
    refuse("sweep simulated.h5 --tilt 30 --parameter tilt --range 80,100,5 -o x.h5", "between -90 and 90")


@pytest.mark.parametrize("seed", range(4))
def test_a_half_turn_of_fine_grains_wider_than_the_detector(seed):
    setup = Setup(96, 1, np.arange(180.0), center=41.2 + 4 * seed)
    views = setup.project(balls(*grains(120, 100, seed))) + np.random.default_rng(seed).normal(0, 0.01, 96)
    assert align(setup.write(views, noise=0.01))["center"] == pytest.approx(setup.center, abs=0.25)


def test_a_tilted_cone_with_uneven_columns():
    setup = Setup(128, 80, np.arange(160) * 2.25, 35, 68.3, 0.8, (300, 700))
    views = setup.project(Laminate([-5, 0, 5], 14)) + np.random.default_rng(1).normal(0, 0.02, 128)
    setup.tilt, setup.roll = 33, 0
    found = align(setup.write(views, noise=0.01))
    assert (found["center"], found["tilt"], found["roll"]) == pytest.approx((68.3, 35, 0.8), abs=0.1)


def test_a_centre_next_to_the_middle_is_not_moved_there():
    Scan.simulate(f"{SIZE} --center 63.54")
    reconstruct("simulated.h5")
    assert tomllib.loads(succeed("info --record v.h5"))["center"] == pytest.approx(63.54, abs=0.02)
