"""The default volume holds the sample, and a solver is right on a part of it."""

import numpy as np
import pytest
import tifffile
from conftest import error, read_volume, refuse, succeed
from samples import Laminate, Setup, balls, crop, grains, make_volume, read_derived

TILTED = Setup(64, 80, np.arange(96) * 3.75, 30)


def get_heights():
    """The lowest and highest slice of the last default volume."""
    derived = read_derived()
    return [derived["offset"][2] + side * (derived["size"][2] - 1) / 2 for side in (-1, 1)]


@pytest.mark.parametrize(
    ("setup", "heights"),
    [
        (TILTED, [-27, -21]),
        (TILTED, [-14, 3, 20]),
        (Setup(64, 80, np.arange(96) * 3.75, -45, 38.2, 1, (300, 300)), [18, 22]),
    ],
)
def test_the_default_volume_follows_a_wide_sample(setup, heights):
    sample = Laminate(heights, 10)
    printed = succeed(f"reconstruct {setup.scan(sample, noise=0.02)} -o v.h5")
    lowest, highest = get_heights()
    assert lowest <= heights[0] - 2 and heights[-1] + 2 <= highest
    assert highest - lowest < 1.2 * np.ptp(heights) + 16
    assert f"middle is at z = {(lowest + highest) / 2:g}\n" in printed
    assert sample.correlate(0, crop(read_volume("v.h5")[round(heights[0] - lowest)], 24)) > 0.6


def test_the_default_volume_follows_a_few_grains_and_a_sweep_follows_too():
    scan = TILTED.scan(balls(*grains(6, 20, 2, (19, 23))), noise=0.01)
    volume = make_volume(scan)
    lowest, highest = get_heights()
    assert lowest < 17 and highest > 25 and len(volume) < 24
    assert volume.max() > 0.02
    succeed(f"sweep {scan} --parameter center --range 30.5,32.5,1 -o sweep.h5")
    assert read_derived("sweep.h5")["offset"] == read_derived()["offset"]


@pytest.mark.parametrize("sample", [Laminate([-4, 4], 12), balls(*grains(20, 24, 1)), balls((0, 0, 0, 6, 0.02))])
def test_a_volume_that_holds_the_sample_stays(sample):
    make_volume(TILTED.scan(sample, noise=0.02))
    assert get_heights() == [-7.5, 7.5]


@pytest.mark.parametrize("drift", [0.03, 0.3])
def test_a_flux_that_drifts_does_not_move_the_default_volume(drift):
    views = TILTED.project(balls(*grains(6, 20, 2, (19, 23)))) + np.linspace(0, drift, 96)[:, None, None]
    make_volume(f"{TILTED.write(views, noise=0.003)} --center 31.5")
    lowest, highest = get_heights()
    assert lowest < 17 and highest > 25 and highest - lowest < 23


def test_a_blemish_in_the_beam_is_no_part_of_the_sample():
    v, u = np.mgrid[:80, :64]
    blemish = 0.03 * np.exp(-((u - 40) ** 2 + (v - 70) ** 2) / 40)
    views = TILTED.project(balls((0, 0, 0, 6, 0.04), (15, 4, 2, 4, 0.04))) + blemish
    make_volume(f"{TILTED.write(views, noise=0.003)} --center 31.5")
    assert get_heights() == [-7.5, 7.5]


def test_the_default_volume_of_tomography_follows_the_rows_of_the_sample():
    scan = Setup(40, 40).scan(balls((3, 0, 10, 6, 0.02)))
    assert make_volume(f"{scan} --center-row 2").max() == pytest.approx(0.02, rel=0.1)
    assert get_heights()[1] >= 33


@pytest.mark.parametrize("algorithm", ["cgls", "sirt --iterations 20"])
def test_a_part_of_a_laminate_has_the_values_of_the_whole(algorithm):
    setup, sample = Setup(56, 40, np.arange(60) * 6.0, 30), Laminate([-5, 0, 5], 14)
    scan = f"{setup.scan(sample, noise=0.01)} --algorithm {algorithm}"
    whole = crop(make_volume(f"{scan} --size 40,40,15")[7], 16)

    a, b, w = setup.get_axes()
    np.savetxt("vectors.txt", np.c_[w, 0 * w, a, b])
    by_vectors = f"p.h5 --line-integrals --vectors vectors.txt --algorithm {algorithm}"
    for arguments in (f"{scan} --size 16,16,15", f"{scan} --size 40,40,1", f"{by_vectors} --size 16,16,1"):
        part = make_volume(arguments)
        part = crop(part[len(part) // 2], 16)
        assert sample.correlate(1, part) > sample.correlate(1, whole) - 0.05
        assert part.mean() == pytest.approx(whole.mean(), rel=0.2)
        # A thin part converges sooner, towards the contrast of the sheet itself.
        assert 0.9 * whole.std() < part.std() < 0.005 * np.sqrt(8)


def test_one_layer_of_a_round_sample_does_not_get_all_of_it():
    scan = Setup(48, 48, np.arange(40) * 9.0, 30).scan(balls((0, 0, 0, 14, 0.01)))
    assert crop(make_volume(f"{scan} --algorithm cgls --size 48,48,1"), 8).mean() == pytest.approx(0.01, rel=0.3)


@pytest.mark.parametrize(
    ("size", "cone"), [("16,16,1", None), ("16,16,1 --padding 6", None), ("52,52,1", None), ("16,16,3", (100, 100))]
)
def test_a_region_in_tomography_has_the_true_values(size, cone):
    # The slices lie between the rows.
    scan = Setup(56, 16, np.arange(60) * 6.0, cone=cone).scan(balls((0, 0, 0, 23, 0.01), (2, -1, 0, 4, 0.02)))
    volume = make_volume(f"{scan} --algorithm cgls --iterations 10 --size {size}")
    image = crop(volume[len(volume) // 2], 16)
    assert [image[5:9, 8:12].mean(), image[12:, :4].mean()] == pytest.approx([0.03, 0.01], rel=0.06)


def test_a_sample_that_nearly_fills_the_detector_is_not_taken_to_go_on():
    scan = Setup(64, 1, np.arange(100) * 3.6).scan(balls((0, 0, 0, 30, 0.01)))
    assert make_volume(f"{scan} --algorithm sirt --size 8,8,1 --padding 8").mean() == pytest.approx(0.01, rel=0.02)


@pytest.mark.parametrize("radius", [36, 50, 90])
def test_a_rod_that_is_wider_than_the_detector_has_its_value(radius):
    scan = Setup(56, 1, np.arange(90) * 4.0).scan(balls((0, 0, 0, radius, 0.01)))
    assert make_volume(f"{scan} --algorithm cgls --size 24,24,1").mean() == pytest.approx(0.01, rel=0.1)


def test_a_mask_fits_the_default_volume_and_is_never_replaced():
    scan = Setup(32, 2, center=6.3).scan(balls((0, 0, 0, 20, 0.01), (8, 3, 0, 4, 0.02)))
    expected = make_volume(scan)
    tifffile.imwrite("mask.tif", np.ones(expected.shape, "u1"), photometric="minisblack")
    assert error(crop(make_volume(f"{scan} --algorithm cgls --volume-mask mask.tif"), 26), crop(expected, 26)) < 0.1
    for option in ("--volume-mask", "--initial", "--sinogram-mask"):
        refuse(f"reconstruct {scan} --algorithm sirt {option} mask.tif -o ./mask.tif --overwrite", "or a part of it")
