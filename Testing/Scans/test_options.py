"""Quick looks, configuration files and the record in each output."""

import os
import re
import tomllib
from pathlib import Path

import h5py
import numpy as np
import pytest
from conftest import (
    Scan,
    disc,
    error,
    info,
    read_volume,
    reconstruct,
    refuse,
    refuse_scan,
    succeed,
    write_line_integrals,
)


def test_quick_looks_keep_the_meaning_of_the_centre():
    scan = Scan.simulate("--width 96 --height 64 --views 120 --center 51.25 --sample-scale 0.7")
    geometry = "--center 51.25 --size 48,48,8"
    whole = reconstruct(f"simulated.h5 {geometry}")
    assert error(reconstruct(f"simulated.h5 {geometry} --rows 7,60"), whole) < 1e-6
    # Only the ramp's padding differs.
    assert error(disc(reconstruct(f"simulated.h5 {geometry} --columns 15,90")), disc(whole)) < 1e-3
    views = scan.line_integrals()
    expected = reconstruct(f"{write_line_integrals(views[::3])} {geometry}")
    assert error(reconstruct(f"simulated.h5 {geometry} --view-step 3"), expected) < 1e-5

    blocks = views[:, 2:62, 4:94].reshape(120, 20, 3, 30, 3).mean((2, 4))
    expected = (
        reconstruct(f"{write_line_integrals(blocks)} --center {(51.25 - 5) / 3} --center-row {(31.5 - 3) / 3}") / 3
    )
    binned = reconstruct("simulated.h5 --center 51.25 --bin 3 --rows 2,64 --columns 4,96")
    assert error(binned, expected) < 1e-5
    with h5py.File("v.h5") as file:
        assert list(file["exchange/data"].attrs["spacing"]) == [3, 3, 3]


def test_rows_of_a_tomogram_are_its_slices():
    Scan.simulate("--width 48 --height 36 --views 60 --tilt 0")
    whole = reconstruct("simulated.h5", tilt=0)
    assert error(reconstruct("simulated.h5 --rows 14,20", tilt=0), whole[14:20]) < 1e-6
    assert error(reconstruct("simulated.h5 --rows 18,19 --size 48,48,1", tilt=0), whole[18:19]) < 1e-6


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--rows 5,5", "no range"),
        ("--rows 0,37", "0,36"),
        ("--columns -1,5", "not an index"),
        ("--bin 0", "binning is 0"),
        ("--bin 1.5", "not a count"),
        ("--view-step 0", "at least 1"),
        ("--zingers 5000", "fraction of the open beam"),
        ("--rings fft", "not sort, mean or none"),
        ("--rings --view-step 4", "at least 16 views"),
        ("--paganin 100", "--energy"),
        ("--paganin 100 --energy 20 --propagation-distance 50", "--pixel-size"),
        ("--paganin 100 --energy 20000 --propagation-distance 50 --pixel-size 1", "in keV"),
        ("--line-integrals --flats simulated.h5", "take no flats"),
    ],
)
def test_bad_options(scan, options, cause):
    refuse_scan(f"simulated.h5 {options}", cause)


def test_info_names_what_is_suspicious(scan):
    assert "40 views, 16 flats, 16 darks" in succeed("info simulated.h5")
    scan.flats, scan.darks = scan.darks, scan.flats
    scan.views[:, :3] = 65535
    notes = " ".join(info(scan.write_exchange())["notes"])
    assert "swapped" in notes
    assert "8.3% of the pixels are saturated" in notes


def test_config_gives_what_the_command_line_leaves_out(scan):
    expected = reconstruct("simulated.h5 --size 20,21,3 --center 24.5 --rings --reverse-angles")
    text = 'scan = "simulated.h5"\ntilt = 30\ncenter = 1\nsize = [20, 21, 3]\nrings = true\nreverse_angles = true\n'
    Path("c.toml").write_text("\ufeff" + text + 'output = "w.h5"\nsinogram = false\n', newline="\r\n")
    succeed("reconstruct --center 24.5 --config c.toml")
    assert error(read_volume("w.h5"), expected) == 0
    assert info("--config c.toml")["angles"]["last"] == -351
    for line, cause in (
        ("centre = 3", "Line 7 of 'c.toml' sets 'centre', which is no option"),
        ("roll = 1,5", "line 7"),
        ("roll = true", "other than true or false"),
        ('endpoint = "no"', "takes true or false"),
        ("reverse-angles = true", "a second time"),
        ("[reconstruct]\nroll = 1", "outside any table"),
    ):
        Path("c.toml").write_text(text + line)
        refuse("reconstruct --config c.toml -o x.h5", cause)


@pytest.mark.parametrize("output", ["w.h5", "w.tif", "w/", "w.nrrd", "w.mha", "w.nii"])
def test_every_output_replays(scan, output):
    folder = 'ü "%41" \\ = ' + "x" * 200 + "/" + "y" * 250 + "/" + "z" * 200
    scan.write_folder(folder)
    options = (
        f"'{folder}' --angle-range 0,351 --endpoint --roll 0.7 --center 24.1 --rows 2,35 --zingers 0.3 --rings mean "
        "--pixel-size 0.001 --offset 0,0.002,0mm --paganin 9 --energy 20 --propagation-distance 5 --filter hann"
    )
    expected = reconstruct(options, tilt=29.9)
    succeed(f"reconstruct {options} --tilt 29.9 -o {output}")
    text = succeed(f"info --record {output}")
    assert tomllib.loads(text).items() >= {"tilt": 29.9, "center": 24.1, "offset": "0,0.002,0mm"}.items()
    derived = tomllib.loads(text)["derived"]
    assert derived.pop("field-heights") == [-0.0055, 0.0055]
    assert derived.pop("field-radii") == pytest.approx([0.0235] * 5, rel=0.05)
    assert derived == {"center-row": 17.5, "size": [48, 48, 12], "voxel-size": [1, 1, 1]}
    assert re.fullmatch(r"\d+\.\d+\.\d+", tomllib.loads(text)["version"])
    os.mkdir("elsewhere")
    os.chdir("elsewhere")
    Path("c.toml").write_text(text)
    for config in ("c.toml", f"../{output}"):
        succeed(f"reconstruct --config {config} -o again.h5 --overwrite")
        assert error(read_volume("again.h5"), expected) == 0


def test_the_record_has_every_option(scan):
    tiny = "--size 4,4,1 --offset 0,0,0 --voxel-size 1 --center 20 --center-row 18"
    np.savetxt("a.txt", scan.angles)
    np.savetxt("shifts.txt", np.zeros((40, 2)))
    scan.write_nxtomo()
    scan.write_exchange()
    np.savetxt("vectors.txt", [[0, 1, 0, 0, 1, 0]] * 40)
    succeed(f"reconstruct s.h5 --tilt 30 {tiny} -o m.h5")
    recorded = set()
    for options in (
        "s.nx --data-path entry0007/data/data --key-path entry0007/data/image_key --air-columns 0,2 --rows 9,30 "
        "--angles-path entry0007/data/rotation_angle --columns 0,40 --zingers 0.2",
        "s.nx --flats s.nx --flats-after s.nx --darks s.nx --angles a.txt --angles-column 1 --shifts shifts.txt",
        "s.nx --source-to-axis 200 --source-to-detector 300 --algorithm tv --iterations 1 --min 0 --max 1 --padding 0 "
        "--initial m.h5 --volume-mask m.h5 --sinogram-mask simulated.h5",
        "s.nx --tilt 0 --vectors vectors.txt --vectors-beam parallel --algorithm sirt --iterations 1",
        "s.nx --angle-range 0,360 --pixel-size 1 --paganin 1 --energy 1 --propagation-distance 1",
    ):
        job = f"reconstruct {options} {tiny} -o v.h5 --overwrite" + ("" if "--tilt" in options else " --tilt 30")
        # The plain key takes the two dark alignment frames for views.
        succeed(job, warning="2 blank views" if "--key-path" in options else None)
        recorded |= tomllib.loads(succeed("info --record v.h5")).keys()
    offered = set(re.findall(r"^  (?:-\w,)?--([\w-]+)", succeed("reconstruct --help"), re.MULTILINE))
    of_the_run = {"help", "config", "output", "preview", "overwrite", "quiet", "timings", "resume", "align"}
    assert offered - recorded == of_the_run | {"motion", "level", "device", "device-memory", "host-memory"}
    refuse("info --record s.h5", "no record")


def test_a_replay_derives_its_defaults_again(scan, expected):
    scan.write_folder("run[1]")
    os.chdir("run[1]")
    succeed("reconstruct 'radios/*' --flats flats --darks darks --angle-range 0,360 --tilt 30 --bin 2 -o ../quick.h5")
    os.chdir("..")
    np.savetxt("a.txt", scan.angles)
    assert error(reconstruct("--config quick.h5 --bin 1 --angles a.txt --center 23.5"), expected) < 1e-6
    succeed("simulate --config simulated.h5 again.h5")
    assert (read_volume("again.h5") == scan.views).all()


def test_the_reference_page_is_the_commands_own():
    assert succeed("--reference") == (Path(__file__).parents[2] / "docs/options.md").read_text()
