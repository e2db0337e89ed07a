"""Saturation, lit darks, a changing flux, pixels that are not square, and views that are not what the options say."""

import json

import numpy as np
import pytest
from conftest import error, info, read_volume, reconstruct, refuse, refuse_scan, run, succeed, write_line_integrals
from samples import Setup, balls, grains, make_doubtful_volume, make_volume, read_derived

AXIS = "--center 23.5 --size 32,32,8"


def look(arguments):
    """Warnings are allowed."""
    result = run(f"reconstruct {arguments} --tilt 30 {AXIS} -o v.h5 --overwrite")
    assert result.returncode == 0, result.stderr
    return read_volume("v.h5")


@pytest.mark.parametrize(("kind", "mark"), [("u2", 2**16 - 1), ("u4", 2**32 - 1), ("i4", 2**31 - 1), ("f4", 2**32 - 1)])
def test_the_largest_value_marks_a_bad_pixel(scan, kind, mark):
    scan.views, scan.flats, scan.darks = (frames.astype(kind) for frames in (scan.views, scan.flats, scan.darks))
    volumes = []
    for value in (0, mark):
        scan.views[:, 17:20] = scan.flats[:, 17:20] = scan.views[5, 12, 20:23] = scan.flats[:, 25, 9] = value
        volumes.append(look(scan.write_exchange()))
    assert error(*volumes) < 1e-6
    assert "saturated" in " ".join(info("s.h5")["notes"])
    scan.flats[:, :20] = mark
    refuse_scan(scan.write_exchange(), "too few usable pixels")


@pytest.mark.parametrize("light", [[1, 0], [0, 0.2], [1, 1, 0, 1], [0] * 15 + [0.05], [0.3, 0.3, 0.3, 0]])
def test_lit_darks_are_left_out(scan, light):
    clean = look("simulated.h5")
    scan.darks = scan.darks[0] + np.reshape(light, (-1, 1, 1)) * (scan.flats[0] - scan.darks[0])
    assert error(look(scan.write_exchange()), clean) < 1e-5


def test_air_columns_follow_the_flux_and_keep_the_flats(scan):
    clean, narrow = look("simulated.h5"), look("simulated.h5 --rows 12,24 --columns 6,44")
    flux = np.random.default_rng(3).uniform(0.5, 1.5, (40, 1, 1))
    transmission = np.exp(-scan.line_integrals()) * flux
    scan.views = scan.darks[0] + transmission * (scan.flats[0] - scan.darks[0])
    scan.views[:, 7, 1] = 0
    assert error(look(scan.write_exchange()), clean) > 0.02
    assert info("s.h5 --air-columns 0,3")["notes"] == []
    assert error(look("s.h5 --air-columns 0,3"), clean) < 1e-4
    assert error(look("s.h5 --air-columns 0,3 --flats simulated.h5 --rows 12,24 --columns 6,44"), narrow) < 1e-4
    write_line_integrals(transmission)
    assert error(look("p.h5 --transmission --air-columns 45,48"), clean) < 1e-4
    scan.views[:, :, :3] = scan.darks[0, :, :3] + 50
    refuse_scan(f"{scan.write_exchange()} --air-columns 0,3", "dark in the air columns")


def test_views_must_be_of_the_stated_kind(scan):
    clean, integrals = look("simulated.h5"), scan.line_integrals()
    write_line_integrals(np.exp(-integrals), "transmission.h5")
    write_line_integrals(0.9 * np.exp(-integrals), "dim.h5")
    write_line_integrals(integrals, "integrals.h5")
    write_line_integrals(30000 * np.exp(-integrals), "counts.h5")
    assert error(reconstruct(f"transmission.h5 --transmission {AXIS}"), clean) < 1e-5
    for arguments, cause in (
        ("transmission.h5", "--transmission if its views are divided"),
        ("transmission.h5 --line-integrals", "Give --transmission"),
        ("dim.h5 --line-integrals", "Give --transmission"),
        ("transmission.h5 --flats simulated.h5", "corrected already"),
        ("transmission.h5 --transmission --darks simulated.h5", "take no flats"),
        ("transmission.h5 --transmission --line-integrals", "only one of"),
        ("integrals.h5 --transmission", "Give --line-integrals"),
        ("counts.h5 --transmission", "transmissions lie from 0 to about 1"),
        ("counts.h5 --line-integrals", "seem to be counts"),
        ("simulated.h5 --line-integrals", "seem to be counts"),
    ):
        refuse_scan(arguments, cause)
    half = look(write_line_integrals(np.exp(-integrals) / 2))
    assert error(look("transmission.h5 --line-integrals --ignore levels"), 2 * half) < 1e-6


def test_line_integrals_with_an_offset_are_doubtful_transmissions(scan):
    write_line_integrals(scan.line_integrals() + 0.01)
    make_doubtful_volume(f"p.h5 --transmission --tilt 30 {AXIS}", "darkest at both edges")


def test_a_lost_dark_is_left_out(scan):
    clean = look("simulated.h5")
    scan.views, scan.flats, scan.darks = (frames + 2000 for frames in (scan.views, scan.flats, scan.darks[:2]))
    scan.darks[1] = 0
    assert error(look(scan.write_exchange()), clean) < 1e-5


def test_bad_pixels_count_in_every_view(scan):
    scan.views[5:12, :, 10:35] = 65535
    make_doubtful_volume(f"{scan.write_exchange()} --tilt 30 {AXIS}", "9% are saturated or otherwise bad")
    scan.views[5:, :, 5:40] = 65535
    refuse_scan(scan.write_exchange(), "too few usable pixels")


BALL = (6, -4, 3, 7, 0.02)


def blob(points, rays):
    """A Gaussian at the ball's place, with a peak of 1."""
    return np.sqrt(18 * np.pi) * np.exp(-(np.cross(BALL[:3] - points, rays) ** 2).sum(-1) / 18)


def write_oblong(sample, height, tilt=30, extent=40, **setup):
    """Pixels of 1 x `height`, picked from a detector of square ones that are half as wide."""
    step, rows = round(2 * height), round(extent / height)
    fine = Setup(127, step * (rows - 1) + 1, np.arange(90) * 4.0, tilt, **setup)
    halve = {"center": fine.center / 2, "cone": fine.cone and (fine.cone[0] / 2, fine.cone[1] / 2)}
    views = fine.project(lambda points, rays: sample(points / 2, rays))[:, ::step, ::2]
    return f"{Setup(64, rows, fine.angles, tilt, **{**setup, **halve}).write(views)} --pixel-size 1,{height}"


def find_middle(volume):
    weights = np.maximum(volume - volume.max() / 2, 0)
    return [(weights * (at - at.mean())).sum() / weights.sum() for at in np.indices(volume.shape)[::-1]]


@pytest.mark.parametrize(("height", "setup"), [(2, {}), (0.5, {"roll": 10}), (1.5, {"cone": (600, 600)})])
def test_pixels_that_are_not_square(height, setup):
    volume = make_volume(f"{write_oblong(balls(BALL), height, **setup)} --center 31.5 --size 41,41,25")
    assert volume[14:17, 15:18, 25:28].mean() == pytest.approx(0.02 * np.cos(np.radians(30)), rel=0.02)
    scan = f"{write_oblong(lambda *rays: blob(*rays) / 10, height, **setup)} --center 31.5"
    volume = make_volume(f"{scan} --size 41,41,25")
    assert find_middle(volume) == pytest.approx(BALL[:3], abs=0.1)
    succeed("reconstruct --config v.h5 -o again.h5")
    assert error(read_volume("again.h5"), volume) == 0
    assert find_middle(make_volume(f"{scan} --bin 2 --size 21,21,13")) == pytest.approx([3, -2, 1.5], abs=0.1)
    solved = make_volume(f"{scan} --size 41,41,25 --algorithm cgls --iterations 3 --padding 0")
    assert find_middle(solved) == pytest.approx(BALL[:3], abs=0.1)
    succeed(f"sweep {scan} --size 41,41,1 --parameter z --range 2,4,1 -o sweep.h5")
    assert error(read_volume("sweep.h5"), volume[14:17]) < 1e-3


def test_the_default_volume_follows_the_rows_height():
    scan = f"{write_oblong(balls(BALL), 2, tilt=0)} --center 31.5"
    whole = make_volume(scan)
    assert whole.shape == (40, 64, 64)
    assert error(make_volume(f"{scan} --rows 11,15")[1:-1], whole[23:29]) < 1e-4
    assert (read_derived()["offset"], read_derived()["voxel-size"]) == ([0, 0, 6], [1, 1, 1])


def test_the_axis_is_found_with_pixels_that_are_not_square():
    scan = write_oblong(balls(*grains(25, 22, 1, (-4, 4))), 2, extent=64, center=66.6, roll=2)
    found = json.loads(succeed(f"align {scan.replace('--tilt 30 --roll 2', '--tilt 28')} --json"))
    assert [found["center"], found["tilt"], found["roll"]] == pytest.approx([33.3, 30, 2], abs=0.2)


def test_projection_onto_pixels_that_are_not_square():
    z, y, x = np.indices((24, 40, 40)) - np.reshape([11.5, 19.5, 19.5], (3, 1, 1, 1))
    write_line_integrals(np.exp(-((x - 6) ** 2 + (y + 4) ** 2 + (z - 3) ** 2) / 18), "blob.h5")

    succeed("project blob.h5 -o p.h5 --tilt 30 --views 12 --pixel-size 1,2 --rays-per-detector 1")
    assert error(read_volume("p.h5"), Setup(40, 41, np.arange(12) * 30.0, 30).project(blob)[:, ::2]) < 0.02
    refuse("project blob.h5 -o q.h5 --tilt 30 --pixel-size 1,-2", "positive pixel size")


def test_phase_retrieval_with_pixels_that_are_not_square():
    squared = np.fft.fftfreq(80, 0.001)[:, None] ** 2 + np.fft.fftfreq(48, 0.002) ** 2
    y, x = np.indices((80, 48))
    view = 0.2 * np.exp(-((x - 23.5) ** 2 + (y / 2 - 20) ** 2) / 12)
    strength = np.pi * 1.23984e-6 / 20 * 100 * 10
    fringed = -np.log(np.fft.ifft2(np.fft.fft2(np.exp(-view)) * (1 + strength * squared)).real)
    options = f"--tilt 0 {AXIS} --pixel-size 0.002,0.001 --ignore levels"
    expected = make_volume(f"{write_line_integrals(np.tile(view, (40, 1, 1)))} {options}")
    scan = f"{write_line_integrals(np.tile(fringed, (40, 1, 1)))} {options}"
    assert error(make_volume(scan), expected) > 0.1
    retrieval = "--paganin 10 --energy 20 --propagation-distance 100"
    assert error(make_volume(f"{scan} {retrieval}"), expected) < 1e-3
    assert error(make_volume(f"{scan} {retrieval} --rows 30,50"), expected) < 1e-3


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [("1,2,3", "a width and a height"), ("1,-2", "size is -2"), ("0,65", "size is 0"), ("1,650", "decimal point")],
)
def test_bad_pixel_sizes_are_refused(scan, sizes, cause):
    refuse_scan(f"simulated.h5 --pixel-size {sizes}", cause)
