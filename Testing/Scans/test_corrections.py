"""Each artefact makes an error of 20% or more on a tilted scan, and its correction leaves a third at most."""

import numpy as np
import pytest
import tifffile
from conftest import Scan, disc, error, reconstruct, succeed, write_line_integrals, write_series

SIZE = "--width 128 --height 96 --views 180"
SLAB = "--size 128,128,16"


def look(arguments, tilt=30, warning=None):
    return disc(reconstruct(f"{arguments} {SLAB}", tilt, warning))


def expect_cure(spoilt, cured, clean):
    assert error(spoilt, clean) >= 0.2
    assert error(cured, clean) <= error(spoilt, clean) / 3


@pytest.mark.parametrize("sample", ["", "--phantom board --tilt 45 --sample-scale 2.5"])
def test_zingers(sample):
    tilt = 45 if sample else 30
    Scan.simulate(f"{SIZE} {sample}")
    clean = look("simulated.h5", tilt)
    assert error(look("simulated.h5 --zingers 0.2", tilt), clean) < 0.01
    Scan.simulate(f"{SIZE} {sample} --zingers 0.003")
    expect_cure(look("simulated.h5", tilt), look("simulated.h5 --zingers 0.2", tilt), clean)


@pytest.mark.parametrize("sample", ["", "--phantom board", "--phantom board --sample-scale 2.5 --photons 50000"])
def test_rings(sample):
    Scan.simulate(f"{SIZE} {sample}")
    clean = look("simulated.h5")
    for method in ("sort", "mean"):
        assert error(look(f"simulated.h5 --rings {method}"), clean) < 0.03, method
    Scan.simulate(f"{SIZE} {sample} --stripes 0.3")
    for method in ("sort", "mean"):
        expect_cure(look("simulated.h5"), look(f"simulated.h5 --rings {method}"), clean)


@pytest.mark.parametrize("shape", [(96, 128), (1, 128)])
def test_rings_from_a_small_error_in_every_pixel_or_column(shape):
    views = Scan.simulate(SIZE).line_integrals()
    clean = look(write_line_integrals(views))
    scan = write_line_integrals(views + np.random.default_rng(4).normal(0, 0.025, shape))
    for method in ("sort", "mean"):
        expect_cure(look(scan), look(f"{scan} --rings {method}"), clean)


def test_sorting_removes_rings_that_depend_on_the_brightness():
    views = Scan.simulate(f"{SIZE} --sample-scale 3").line_integrals()
    clean = look(write_line_integrals(views))
    views[:, :, [30, 47, 75, 90]] += 0.12 + 0.15 * views[:, :, [30, 47, 75, 90]]
    scan = write_line_integrals(views)
    cured = look(f"{scan} --rings")
    expect_cure(look(scan), cured, clean)
    assert error(cured, clean) < error(look(f"{scan} --rings mean"), clean)


@pytest.mark.parametrize("width", [3, 6])
def test_rings_from_bands(width):
    views = Scan.simulate(SIZE).line_integrals()
    clean = look(write_line_integrals(views))
    for column, offset in ((20, 0.12), (45, -0.1), (70, 0.08), (95, -0.1)):
        views[:, :, column : column + width] += offset
    scan = write_line_integrals(views)
    expect_cure(look(scan), look(f"{scan} --rings"), clean)


def test_rings_from_erratic_pixels():
    views = Scan.simulate(SIZE).line_integrals()
    clean = look(write_line_integrals(views))
    views[:, :, [40, 80, 81]] = np.random.default_rng(5).normal(0.1, 0.2, (180, 96, 3))
    scan = write_line_integrals(views)
    for method in ("sort", "mean"):
        expect_cure(look(scan), look(f"{scan} --rings {method}"), clean)


@pytest.mark.parametrize("roll", [0, 2])
def test_ring_removal_keeps_a_tube_around_the_axis(roll):
    views = Scan.simulate(f"{SIZE} --center 66.3 --roll {roll}").line_integrals()
    v, u = np.mgrid[:96, :128]
    across = (u - 66.3) * np.cos(np.radians(roll)) + (v - 47.5) * np.sin(np.radians(roll))
    views += 0.03 * (np.sqrt(np.maximum(50**2 - across**2, 0)) - np.sqrt(np.maximum(46**2 - across**2, 0)))
    scan = f"{write_line_integrals(views)} --center 66.3 --roll {roll}"
    assert error(look(f"{scan} --rings"), look(scan)) < 0.03


def test_dead_and_hot_pixels_are_filled_by_default():
    scan = Scan.simulate(f"{SIZE} --photons 20000")
    clean = look("simulated.h5")
    random = np.random.default_rng(6)

    def pick():
        return slice(None), random.integers(20, 76, 15), random.integers(0, 128, 15)

    dead, hot_flat, hot_dark, stuck, hit = (pick() for _ in range(5))
    for frames in (scan.views, scan.flats):
        frames[dead] = scan.darks[0][dead[1:]] + random.poisson(3, frames[dead].shape)
        frames[stuck] = 9000
    scan.flats[hot_flat] = 40000
    scan.darks[hot_dark] = 8000
    scan.flats[(3, *hit[1:])] += 20000
    with np.errstate(all="ignore"):
        spoilt = look(write_line_integrals(scan.line_integrals()))
    cured = look(scan.write_exchange())
    expect_cure(spoilt, cured, clean)
    assert error(cured, clean) < 0.02


@pytest.mark.parametrize("spread", [0.01, 0.05, 0.15])
def test_uneven_gain_is_left_to_the_flats(spread):
    scan = Scan.simulate("--width 64 --views 20")
    gain = np.random.default_rng(7).normal(1, spread, (64, 64))
    scan.views, scan.flats, scan.darks = np.exp(-scan.line_integrals()) * gain, gain[None], 0 * gain[None]
    assert "Replaced: 0 bad" in succeed(f"reconstruct {scan.write_exchange()} --tilt 30 -o v.h5")


def test_flats_are_interpolated_in_time():
    Scan.simulate(SIZE)
    clean, every_third = look("simulated.h5"), look("simulated.h5 --view-step 3")
    scan = Scan.simulate(f"{SIZE} --flat-drift 0.4")
    expect_cure(look(scan.write_exchange(), warning="Flats that no longer fit"), look("simulated.h5"), clean)
    scan.flats, after = np.split(scan.flats, 2)
    write_series("scan/flats2", after)
    for form in ("simulated.h5", scan.write_nxtomo(after=after), scan.write_folder()):
        assert error(look(form), clean) < 1e-3, form
        assert error(look(f"{form} --view-step 3"), every_third) < 1e-3, form


def test_paganin_undoes_fresnel_propagation():
    delta_over_beta, energy, distance, pixel = 150, 20, 12, 0.001
    views = Scan.simulate(SIZE).line_integrals()
    squared = np.fft.fftfreq(96)[:, None] ** 2 + np.fft.fftfreq(128) ** 2
    # The filter's model needs a phase that the pixels resolve.
    views = 0.1 * np.fft.ifft2(np.fft.fft2(views) * np.exp(-30 * squared)).real
    clean = look(f"{write_line_integrals(views)} --pixel-size {pixel}")
    wavelength = 1.23984e-6 / energy
    wave = np.fft.fft2(np.exp(-views / 2 * (1 + 1j * delta_over_beta)))
    intensity = abs(np.fft.ifft2(wave * np.exp(-1j * np.pi * wavelength * distance * squared / pixel**2))) ** 2
    scan = f"{write_line_integrals(-np.log(intensity))} --pixel-size {pixel}"
    cured = look(f"{scan} --paganin {delta_over_beta} --energy {energy} --propagation-distance {distance}")
    expect_cure(look(scan), cured, clean)
    assert error(cured, clean) < 0.05


def test_a_sample_wider_than_the_detector_has_no_bright_rim():
    wide = Scan.simulate("--width 384 --height 96 --views 180 --phantom board").line_integrals()
    whole = reconstruct(f"{write_line_integrals(wide)} --size 128,128,1")
    cut = reconstruct(f"{write_line_integrals(wide[:, :, 128:256])} --size 128,128,1")
    y, x = np.mgrid[:128, :128] - 63.5
    rim = (np.hypot(x, y) > 58) & (np.hypot(x, y) < 63)
    copper = 7 / 384
    assert abs((cut - whole)[0, rim].mean()) < 0.03 * copper


def test_neutron_sinogram_loses_its_stripes(outside):
    name = outside / "scans/neutron_sinogram.tif"
    options = "--sinogram --angle-range 0,360 --endpoint --air-columns 0,30 --center 244.75"
    by_hand = tifffile.imread(name).astype("f4")
    for column in (139, 314, 346):
        by_hand[:, column] = (by_hand[:, column - 1] + by_hand[:, column + 1]) / 2
    tifffile.imwrite("mended.tif", by_hand)
    clean = reconstruct(f"mended.tif {options}", tilt=0)
    spoilt = reconstruct(f"{name} {options}", tilt=0)
    assert np.isfinite(spoilt).all()
    # Column 139 is only off in the darkest views.
    for method, share in (("sort", 10), ("mean", 3)):
        cured = reconstruct(f"{name} {options} --rings {method}", tilt=0)
        assert error(cured, clean) < error(spoilt, clean) / share, method


def test_views_behind_a_closed_shutter_are_left_out():
    scan = Scan.simulate(SIZE)
    clean = look("simulated.h5")
    scan.views[[20, 90]] = np.random.default_rng(8).normal(scan.darks[0], 3, (2, 96, 128))
    assert error(disc(reconstruct(f"{scan.write_exchange()} {SLAB}", warning="2 blank views")), clean) < 0.02
    assert "Left out: 2 blank views" in succeed(f"reconstruct s.h5 --tilt 30 {SLAB} -o w.h5", warning="2 blank views")


@pytest.mark.parametrize(("width", "level"), [(3, 200), (9, 200), (3, 60000)])
def test_bands_of_dead_or_saturated_columns_are_replaced(width, level):
    scan = Scan.simulate("--width 96 --height 20 --views 20 --photons 20000")
    scan.views[:, :, 40 : 40 + width] = scan.flats[:, :, 40 : 40 + width] = level
    warning = "9% are saturated or otherwise bad" if width == 9 else None
    summary = succeed(f"reconstruct {scan.write_exchange()} --tilt 0 --center 47.5 -o v.h5", warning=warning)
    assert f"Replaced: {width * 400} bad" in summary


def test_many_zingers_in_many_flats():
    scan = Scan.simulate(f"{SIZE} --photons 20000")
    scan.flats = np.repeat(scan.flats[:1], 50, axis=0)
    clean = look(scan.write_exchange())
    scan.flats[np.random.default_rng(9).random(scan.flats.shape) < 0.01] += 10000
    assert error(look(scan.write_exchange()), clean) < 1e-4


def test_a_quick_look_shows_the_same_corrections():
    Scan.simulate(f"{SIZE} --stripes 0.1 --zingers 0.001 --tilt 0")
    paganin = "--paganin 200 --energy 20 --propagation-distance 10 --pixel-size 0.001"
    options = f"simulated.h5 --center 63.5 --zingers 0.2 --rings {paganin} --size 128,128,2"
    assert error(reconstruct(f"{options} --rows 47,49", tilt=0), reconstruct(options, tilt=0)) < 0.01


def test_ring_removal_keeps_a_wall_whose_mirror_image_is_off_the_detector():
    views = Scan.simulate(f"{SIZE} --center 25").line_integrals()
    across = np.arange(128) - 25
    views += 0.03 * (np.sqrt(np.maximum(50.3**2 - across**2, 0)) - np.sqrt(np.maximum(46.3**2 - across**2, 0)))
    scan = f"{write_line_integrals(views)} --center 25"
    assert error(look(f"{scan} --rings"), look(scan)) < 0.03
