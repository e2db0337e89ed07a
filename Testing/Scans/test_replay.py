"""A record under a command line that names another scan or another algorithm."""

import tomllib
from pathlib import Path

import numpy as np
import tifffile
from conftest import Scan, error, read_volume, reconstruct, refuse, replace_dataset, run, succeed

SIZE = "--size 24,24,4"
AXIS = f"--center 23.5 {SIZE}"


def read_record(name="v.h5"):
    return tomllib.loads(succeed(f"info --record {name}"))


def test_another_scan_keeps_what_it_has_of_its_own(scan):
    tifffile.imwrite("flats.tif", scan.flats[0] + 900 * (np.arange(48, dtype="u2") % 2))
    tifffile.imwrite("darks.tif", scan.darks[0] * 3)
    options = f"--flats flats.tif --flats-after flats.tif --darks darks.tif --angle-range 90,450 --tilt 30 {AXIS}"
    succeed(f"reconstruct simulated.h5 {options} -o first.h5")
    assert error(reconstruct("./simulated.h5 --config first.h5"), read_volume("first.h5")) == 0
    assert error(reconstruct(f"{scan.write_nxtomo()} --config first.h5"), reconstruct(f"s.nx {AXIS}")) == 0
    tifffile.imwrite("bare.tif", scan.views)
    assert error(reconstruct("bare.tif --config first.h5"), read_volume("first.h5")) == 0


def test_masks_stay_with_their_scan(scan):
    tifffile.imwrite("mask.tif", np.tri(36, 48, dtype="u1"))
    solver = f"{AXIS} --algorithm sirt --iterations 1 --padding 0"
    succeed(f"reconstruct simulated.h5 --tilt 30 {solver} --sinogram-mask mask.tif -o first.h5")
    result = run(f"reconstruct {scan.write_exchange()} --config first.h5 -o second.h5")
    assert "--sinogram-mask of 'first.h5' belongs to another scan" in result.stderr
    assert error(read_volume("second.h5"), reconstruct(f"s.h5 {solver}")) == 0


def test_a_centre_that_was_found_is_found_again(scan):
    scan.write_exchange()
    Scan.simulate("--width 48 --height 36 --views 40 --center 25.5")
    for options, center in ((AXIS, 23.5), (SIZE, 25.5)):
        succeed(f"reconstruct s.h5 --tilt 30 {options} -o first.h5 --overwrite")
        succeed("reconstruct --config first.h5 --filter hann -o second.h5 --overwrite")
        reconstruct("simulated.h5 --config second.h5")
        assert abs(read_record()["center"] - center) < 0.2


def test_an_early_record_takes_the_frames_as_stored(scan):
    replace_dataset(scan.write_nxtomo(), "entry0007/instrument/detector/x_flipped", True)
    Path("c.toml").write_text('version = "0.1.0"\nscan = "s.nx"\nview-step = 1\ncenter = 23.5\nsize = [24, 24, 4]\n')
    assert error(reconstruct("--config c.toml"), reconstruct(f"simulated.h5 {AXIS}")) < 1e-6
    assert "is that of another scan" in run("reconstruct simulated.h5 --config c.toml --tilt 30 -o w.h5").stderr


def test_the_command_lines_algorithm_replaces_the_records(scan):
    job = f"reconstruct simulated.h5 --tilt 30 {AXIS}"
    succeed(f"{job} --algorithm sart --min 0 --padding 0 --view-step 4 -o solver.h5")
    succeed(f"{job} --filter hann --rays-per-voxel 2 -o direct.h5")
    expected = reconstruct(f"simulated.h5 {AXIS} --view-step 4")
    assert error(reconstruct("--config solver.h5 --algorithm fbp"), expected) == 0
    expected = reconstruct(f"simulated.h5 {AXIS} --algorithm cgls --padding 0 --view-step 4")
    assert error(reconstruct("--config solver.h5 --algorithm cgls"), expected) == 0
    assert error(reconstruct("--config direct.h5 --algorithm cgls --padding 0 --view-step 4"), expected) == 0


def test_vectors_do_not_replace_another_scans_angles(scan):
    np.savetxt("vectors.txt", [[0, 1, 0, 0, 1, 0]] * 40)
    succeed(f"reconstruct simulated.h5 --vectors vectors.txt --algorithm sirt --iterations 1 {SIZE} -o first.h5")
    refuse(f"reconstruct {scan.write_exchange()} --config first.h5 -o v.h5", "Give --vectors or --tilt")
