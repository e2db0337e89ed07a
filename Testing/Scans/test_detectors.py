"""Saturation, lit darks, a changing flux, and views that are not what the options say."""

import numpy as np
import pytest
from conftest import error, info, read_volume, reconstruct, refuse_scan, run, write_line_integrals
from samples import make_doubtful_volume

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
