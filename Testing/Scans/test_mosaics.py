"""`lamino stitch` on tiles whose true places are known, because they sample one formula or one simulated board."""

import json
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from conftest import error, read_volume, refuse, run, succeed
from samples import Laminate, Setup, read_derived

RANDOM = np.random.default_rng(5)
WAVES, PHASES = RANDOM.normal(0, 0.4, (3, 150)), RANDOM.uniform(0, 7, 150)
PAIR = np.array([[0, 0, 0], [36.4, 1.3, -0.7]])
GIVEN = np.array([[0, 0, 0], [33, 3, 1]])
LEAN = np.array([[0.8, -0.6, 0], [0.576, 0.768, -0.28], [0.168, 0.224, 0.96]])


def texture(points):
    return np.cos((points @ WAVES + PHASES).astype("f4")).sum(-1) / 9


def balls(points):
    return 4 * np.cos(points[..., 0] * 0.7) * np.cos(points[..., 1] * 0.7) * np.exp(-(points[..., 2] ** 2) / 9)


def locate(shape, origin, steps):
    return np.moveaxis(np.indices(shape)[::-1], 0, -1) @ steps.T + origin


def write_tile(
    name, sample, place, shape=(14, 72, 64), spacing=1, direction=None, unit="pixel", derived=None, flaw=None
):
    """`sample` takes points of the mosaic in voxels, and `flaw` those of the tile."""
    direction = np.eye(3) if direction is None else direction
    origin = direction @ (1 - np.array(shape[::-1])) / 2
    points = locate(shape, origin, direction)
    with h5py.File(name, "w") as file:
        data = file.create_dataset(
            "exchange/data", data=sample(points + place) + (flaw(points) if flaw else 0), dtype="f4"
        )
        data.attrs.update(spacing=[spacing * 1.0] * 3, origin=origin[::-1] * spacing, length_units=unit)
        data.attrs["direction"] = direction[::-1, ::-1]
        if derived is not None:
            data.attrs["lamino_config"] = f"# LaminoCL\n[derived]\n{derived}\n"
    return name


def write_tiles(sample, places=PAIR, **options):
    return " ".join(write_tile(f"t{index}.h5", sample, place, **options) for index, place in enumerate(places))


def stitch(tiles, given=GIVEN, options="", warning=None):
    np.savetxt("p.txt", given)
    found = json.loads(
        succeed(f"stitch {tiles} --positions p.txt -o m.h5 --overwrite --json {options}", warning=warning)
    )
    return np.array(found["positions"]), np.array(found["uncertainties"], float), found


def read_mosaic():
    """Its values, and their points."""
    with h5py.File("m.h5") as file:
        data = file["exchange/data"]
        steps = data.attrs["direction"][::-1, ::-1] * data.attrs["spacing"][::-1]
        return data[:], locate(data.shape, data.attrs["origin"][::-1], steps)


def add_noise(sigma):
    random = np.random.default_rng(1)
    return lambda points: random.normal(0, sigma, points.shape[:-1])


def test_three_by_three_reconstructions_are_placed_from_their_stage_positions():
    random = np.random.default_rng(0)
    board, setup = Laminate((-5, 0, 5), 16), Setup(64, 48, np.arange(72) * 5.0, tilt=30)
    stage = np.array([[x, y, 0] for y in (0, 32, 64) for x in (0, 32, 64)], float)
    true = stage + np.r_[[[0, 0, 0]], random.uniform(-2.5, 2.5, (8, 3))]
    stripes = random.normal(0, 0.005, (48, 64))
    for index, place in enumerate(true):
        views = setup.project(lambda points, rays, place=place: board(points + place, rays)) + stripes
        scan = setup.write(views + random.normal(0, 0.01, views.shape))
        succeed(f"reconstruct {scan} --center 31.5 --size 60,60,22 -o t{index}.h5")
        with h5py.File(f"t{index}.h5", "a") as file:
            attributes = file["exchange/data"].attrs
            record = attributes["lamino_config"]
            record = record.decode() if isinstance(record, bytes) else record
            attributes["lamino_config"] = record.replace("[derived]\n", f"[derived]\nstage = {stage[index].tolist()}\n")
    found = json.loads(succeed(f"stitch {' '.join(f't{index}.h5' for index in range(9))} -o m.h5 --json"))
    assert abs(found["positions"] - true).max() < 0.25
    assert (abs(found["positions"] - true) <= 3 * np.array(found["uncertainties"])).all()
    values, points = read_mosaic()
    middle = np.s_[np.argmin(abs(points[:, 0, 0, 2])), 20:-20, 20:-20]
    assert np.corrcoef(values[middle].ravel(), board.get_sheet(1, points[middle][..., :2]).ravel())[0, 1] > 0.8


@pytest.mark.parametrize(("direction", "spacing", "unit"), [(np.eye(3), 1, "pixel"), (LEAN, 0.002, "mm")])
def test_the_mosaic_is_the_sample_at_its_own_coordinates(direction, spacing, unit):
    true, given = (places @ direction.T + [100, -50, 7] for places in (PAIR, GIVEN))
    tiles = write_tiles(texture, true, direction=direction, spacing=spacing, unit=unit)
    positions, _, _ = stitch(tiles, given * spacing)
    assert abs(positions / spacing - true).max() < 0.05
    values, points = read_mosaic()
    assert values.shape == (15, 73, 100)
    inner = np.s_[2:-2, 2:-2, :-1]
    assert error(values[inner], texture(points / spacing)[inner]) < 0.03


def test_tiles_of_other_sizes_above_each_other():
    places = np.array([[0, 0, 0], [3.3, -2.4, 17.6]])
    write_tile("t0.h5", texture, places[0], shape=(30, 48, 48))
    write_tile("t1.h5", texture, places[1], shape=(25, 41, 56))
    assert abs(stitch("t0.h5 t1.h5", [[0, 0, 0], [0, 0, 20]])[0] - places).max() < 0.05
    values, points = read_mosaic()
    assert error(values[:-2, 8:-10, 8:-12], texture(points)[:-2, 8:-10, 8:-12]) < 0.03


def test_single_slices():
    positions, uncertainties, _ = stitch(write_tiles(texture, PAIR * [1, 1, 0], shape=(1, 72, 64)), GIVEN * [1, 1, 0])
    assert abs(positions - PAIR * [1, 1, 0]).max() < 0.1
    assert np.isnan(uncertainties[1, 2])


def rings(points):
    radius = np.hypot(points[..., 0], points[..., 1])
    return (radius / 30) ** 2 + np.cos(radius * 1.1) + np.cos(radius * 0.63)


@pytest.mark.parametrize(
    ("sample", "flaw"),
    [
        (lambda points: 1 + 0 * points[..., 0], None),
        (lambda points: points @ [0.01, 0.02, 0.03], lambda points: (points**2).sum(-1) / 900),
        (lambda points: 1, add_noise(1)),
        (lambda points: 1, rings),
        (lambda points: texture(points + 500 * (points[:1, :1, :1] > -10)[..., :1]), None),
    ],
    ids=["constant", "smooth", "noise", "rings", "unrelated"],
)
def test_overlaps_without_common_features_keep_the_given_positions(sample, flaw):
    positions, uncertainties, _ = stitch(write_tiles(sample, flaw=flaw), warning="do not decide x, y, z of 't1.h5'")
    assert (positions == GIVEN).all()
    assert np.isnan(uncertainties[1]).all()


def test_an_error_past_the_search_is_not_guessed():
    tiles, given = write_tiles(texture), PAIR + [[0, 0, 0], [0, 17, 0]]
    assert (stitch(tiles, given, warning="--search")[0] == given).all()
    assert abs(stitch(tiles, given, "--search 20")[0] - PAIR).max() < 0.1


def test_parallel_traces_fix_only_what_lies_across_them():
    tiles = write_tiles(lambda points: texture(points * [0, 1, 1]), flaw=add_noise(0.1))
    positions, uncertainties, _ = stitch(tiles, warning="do not decide x of")
    assert abs(positions[1] - [GIVEN[1, 0], *PAIR[1, 1:]]).max() < 0.1
    assert np.isnan(uncertainties[1]).tolist() == [True, False, False]


def test_a_ball_grid_decides_only_with_what_lies_under_it():
    positions, uncertainties, _ = stitch(write_tiles(balls, flaw=add_noise(0.1)), warning="do not decide x, y")
    assert abs(positions - GIVEN)[:, :2].max() < 0.1
    assert np.isnan(uncertainties[1, :2]).all()
    positions, _, _ = stitch(write_tiles(lambda points: balls(points) + texture(points), flaw=add_noise(0.1)))
    assert abs(positions - PAIR).max() < 0.25


def test_a_blank_first_tile_does_not_unsettle_the_others():
    tiles = f"{write_tile('blank.h5', add_noise(1), 0)} {write_tiles(texture)}"
    positions, _, found = stitch(tiles, [[-40, 0, 0], *GIVEN], warning="of 'blank.h5', so")
    assert found["reference"] == 1
    assert abs(positions - [[-40, 0, 0], *PAIR]).max() < 0.05


def test_a_loop_that_does_not_close_gives_no_confident_number():
    places = np.array([[0, 0, 0], [44, 0, 0], [0, 52, 0], [44, 52, 0]])
    tiles = write_tiles(texture, places)
    # Where the last tile meets the third, it shows what lies 5 voxels on.
    write_tile("t3.h5", lambda points: texture(points + (points[..., 1:2] > 38) * [0, 5, 0]), places[3])
    positions, uncertainties, _ = stitch(tiles, places + [[0, 0, 0], *[[1, 1, 0]] * 3], warning="contradicts")
    assert not (abs(positions - places)[:3] > 0.25)[~np.isnan(uncertainties[:3])].any()


def test_offsets_in_value_are_evened_out_in_spite_of_cupping():
    places, offsets = np.array([[0, 0, 0], [36.4, 0, 0], [72.8, 0, 0]]), [0.5, -0.2, -0.3]
    for index, (place, offset) in enumerate(zip(places, offsets, strict=True)):
        write_tile(f"t{index}.h5", texture, place, flaw=lambda at, offset=offset: offset + (at[..., 0] / 100) ** 2)
    _, _, found = stitch("t0.h5 t1.h5 t2.h5", places)
    assert abs(np.add(found["value_offsets"], offsets)).max() < 0.005
    values, points = read_mosaic()
    assert abs((values - texture(points)).mean((0, 1))[20:-20] - 0.02).max() < 0.025


@pytest.mark.parametrize(
    ("derived", "radii"),
    [("field-heights = [-7, 7]\nfield-radii = [26, 28, 31, 30, 27]", [26, 28, 31, 30, 27]), ("", [32] * 5)],
)
def test_only_the_measured_field_counts(derived, radii):
    def beyond(points):
        return np.hypot(points[..., 0], points[..., 1]) - np.interp(points[..., 2], np.linspace(-7, 7, 5), radii)

    tiles = write_tiles(texture, derived=derived, flaw=lambda points: 1000 * (beyond(points) > 1e-3))
    assert abs(stitch(tiles)[0] - PAIR).max() < 0.1
    values, points = read_mosaic()
    nearest = np.minimum(*(beyond(points - place) for place in PAIR))
    assert (values[nearest > 1.5] == 0).all()
    assert abs(values).max() < 10
    assert error(values[2:-2][nearest[2:-2] < -2], texture(points)[2:-2][nearest[2:-2] < -2]) < 0.05


def test_voxels_that_are_not_finite_come_from_the_other_tile():
    tiles = write_tiles(texture)
    with h5py.File("t0.h5", "a") as file:
        file["exchange/data"][5:7, 30:33, 50:52] = [np.nan, np.inf]
    assert abs(stitch(tiles)[0] - PAIR).max() < 0.1
    values, points = read_mosaic()
    assert abs(values - texture(points))[3:-3, 3:-3, :-2].max() < 0.3


@pytest.mark.parametrize("output", ["m.tif", "m.nrrd", "m/"])
def test_the_record_makes_it_again_and_a_mosaic_is_a_tile(output):
    names = [write_tile(name, texture, place) for name, place in zip(("a, b.h5", "c.h5"), PAIR, strict=True)]
    stitch(f"'{names[0]}' {names[1]}", options="--search 6")
    expected = read_volume("m.h5")
    assert abs(read_derived("m.h5")["position-1"] - PAIR[1]).max() < 0.05
    succeed(f"stitch --config m.h5 -o {output}")
    succeed(f"stitch --config {output} -o again.h5")
    assert (read_volume("again.h5") == expected).all()
    positions, _, _ = stitch(f"{output} {write_tile('d.h5', texture, [70.2, 0, 0])}", [[0, 0, 0], [68, 2, 0]])
    assert abs(positions[1] - [70.2, 0, 0]).max() < 0.1


def write_large_tiles():
    """Four of 24 MiB, cut from one volume of noise."""
    whole = np.random.default_rng(0).random((96, 470, 470), "f4")
    corners = np.array([[0, 0, 0], [214, 0, 0], [0, 214, 0], [214, 214, 0]])
    for index, (x, y, _) in enumerate(corners):
        tifffile.imwrite(f"t{index}.tif", whole[:, y : y + 256, x : x + 256])
    np.savetxt("p.txt", corners + [[0, 0, 0], [2, -1, 1], [-3, 2, 0], [1, 1, -2]])
    return whole, "stitch t0.tif t1.tif t2.tif t3.tif --positions p.txt --search 5 -o m.h5"


def test_the_mosaic_may_be_larger_than_memory():
    whole, job = write_large_tiles()
    least = int(refuse(f"{job} --host-memory 1M", "The least that would do").split()[-1][:-2])
    assert least << 20 < whole.nbytes / 3

    def measure(arguments):
        # A child's peak starts at its parent's size, so that must be a small one.
        script = "import os, sys; print(os.wait4(os.spawnvp(os.P_NOWAIT, 'lamino', sys.argv[1:]), 0)[2].ru_maxrss)"
        return int(run(f"{arguments} --quiet", shlex.join([sys.executable, "-c", script])).stdout) >> 10

    assert measure(f"{job} --host-memory {least}M") - measure(f"{job} --host-memory 1M") <= least + 4
    assert error(read_volume("m.h5"), whole) < 0.01


def test_an_interruption_leaves_nothing():
    _, job = write_large_tiles()
    before = set(Path().iterdir())
    with subprocess.Popen(["lamino", *job.split()], stderr=subprocess.PIPE) as process:
        while set(Path().iterdir()) == before and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        assert b"Interrupted" in process.stderr.read()
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    "text",
    [
        "Board 7\nx;y;z\n0;0;0\n0,5;0,25;-1\n",
        "tile,Z [um],Stage X (um),y_mm\n1,0,0,0\n2,-1000,500,0.25\n",
        "# x (mm) y (mm) z (mm)\r\nt1.h5 0.5 0.25 -1\r\nspare.h5 9 9 9\r\nt0.h5 0 0 0\r\n",
    ],
)
def test_tables_of_positions(text):
    Path("p.csv").write_text(text)
    tiles = write_tiles(texture, shape=(4, 8, 8), unit="mm")
    found = json.loads(succeed(f"stitch {tiles} --positions p.csv --search 0 -o m.h5 --json"))
    assert np.allclose(found["positions"], [[0, 0, 0], [0.5, 0.25, -1]])


def test_refusals():
    tiles = write_tiles(texture, shape=(4, 8, 8))
    job = f"stitch {tiles} --positions p.txt"
    for text, cause in [
        ("0 0 0\n", "1 rows for 2 volumes"),
        ("0 0\n1 1\n", "has 2 numbers"),
        ("0 0 0\n1 nan 1\n", "line 2 has no number for y"),
        ("x_mm y_mm z_mm\n0 0 0\n1 1 1\n", "the volumes' unit is pixel"),
        ("t0.h5 0 0 0\nt2.h5 1 1 1\n", "none of its rows name 't1.h5'"),
        ("0 0 0\n1e9 0 0\n", "in the volumes' unit"),
    ]:
        Path("p.txt").write_text(text)
        refuse(f"{job} -o m.h5", cause)
    Path("p.txt").write_text("0 0 0\n4 0 0\n")
    refuse(f"stitch {tiles} -o m.h5", "Give --positions")
    refuse("stitch t0.h5 -o m.h5", "2 to 400")
    refuse(f"{job} -o t1.h5 --overwrite", "is an input")
    for options, cause in [
        ({"spacing": 1.01}, "'t0.h5' and 't1.h5' differ in their spacings"),
        ({"unit": "mm"}, "differ in their units"),
        ({"direction": LEAN}, "differ in their directions"),
        ({"derived": "stage = [1, 2]"}, "'stage' is not 3 numbers"),
    ]:
        write_tile("t1.h5", texture, 0, shape=(4, 8, 8), **options)
        refuse(f"{job} -o m.h5", cause)
