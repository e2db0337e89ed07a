"""Budgets of memory, and the parts that they lead to."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Scan, error, read_volume, refuse, run, shim, succeed

JOB = "reconstruct s.h5 --center 63.5 --size 128,128,48 -o v.h5 --overwrite"


@pytest.fixture
def wide():
    scan = Scan.simulate("--width 128 --height 96 --views 48 --photons 20000")
    scan.write_exchange()
    return scan


def count_passes(summary):
    return int(match[1]) if (match := re.search(r"Parts: +(\d+) passes", summary)) else 1


def find_least(job, option):
    return int(re.search(rf"{option} (\d+)M", refuse(f"{job} {option} 1K", "The least that would do"))[1])


@pytest.mark.parametrize(
    "options",
    [
        "--tilt 30",
        "--tilt 0",
        "--tilt 30 --roll 3",
        "--tilt 30 --zingers 0.2 --rings sort",
        "--tilt 0 --rows 9,80 --columns 4,120 --bin 2 --pixel-size 1 --paganin 1 --energy 9 --propagation-distance 1e5",
        "--tilt 20 --source-to-axis 500 --source-to-detector 600 --rays-per-voxel 2",
    ],
)
def test_the_least_budget_gives_the_same_volume(wide, options):
    job = f"{JOB} {options}"
    assert count_passes(succeed(job)) == 1
    expected = read_volume("v.h5")
    least = find_least(job, "--device-memory")
    refuse(f"{job} --device-memory {least - 1}M", f"--device-memory {least}M")
    assert count_passes(succeed(f"{job} --device-memory {least}M", shim(peak_file="peak"))) > 1
    assert error(read_volume("v.h5"), expected) < 1e-5
    assert int(Path("peak").read_text()) <= least << 20
    succeed(f"{job} --host-memory {find_least(job, '--host-memory')}M")
    assert error(read_volume("v.h5"), expected) < 1e-5


def test_a_sweep_keeps_to_a_budget_and_a_solver_says_what_it_needs(wide):
    sweep = "sweep s.h5 --tilt 30 --parameter center --range 50,80,0.5 -o v.h5 --overwrite"
    succeed(sweep)
    expected = read_volume("v.h5")
    assert count_passes(succeed(f"{sweep} --device-memory {find_least(sweep, '--device-memory')}M")) > 1
    assert error(read_volume("v.h5"), expected) < 1e-5
    refuse(f"{JOB} --tilt 30 --algorithm sirt --device-memory 6M", "needs")


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ("--width 128 --height 96 --views 200", "--tilt 30 --align"),
        ("--width 128 --height 96 --views 200", "--tilt 30 --rows 47,49 --view-step 4"),
        ("--width 256 --height 1 --views 1000 --tilt 0", "--tilt 0"),
        ("--width 32 --height 16 --views 3000", "--tilt 30"),
    ],
)
def test_the_axis_that_is_found_does_not_depend_on_the_budget(shape, options):
    succeed(f"simulate s.h5 {shape} --photons 20000")
    job = f"reconstruct s.h5 {options} --size 32,32,1 -o v.h5 --overwrite"
    geometry = re.search("Geometry.*", succeed(job))[0]
    for option in ("--device-memory", "--host-memory"):
        assert geometry in succeed(f"{job} {option} {find_least(job, option)}M")


def test_chunks_of_many_views_count_and_give_the_same_volume(wide):
    job = f"{JOB} --tilt 30"
    succeed(job)
    expected, least = read_volume("v.h5"), find_least(job, "--host-memory")
    for chunks in ((16, 1, 128), (16, 96, 128)):
        wide.write_exchange(chunks=chunks, compression="gzip")
        succeed(f"{job} --device-memory 1M")
        assert error(read_volume("v.h5"), expected) < 1e-5
    assert find_least(job, "--host-memory") > least


def test_the_host_holds_no_more_than_its_budget():
    # The scan takes 40 MiB and the volume 64. The program's own memory is that of a run with next to no data.
    def measure(width):
        succeed(f"simulate s.h5 --overwrite --width {width} --views 80")
        job = f"reconstruct s.h5 --tilt 0 --center {width / 2} --size {width},{width},64 -o v.nrrd --overwrite"
        succeed(f"{job} --host-memory 24M")
        return int(run(f"{job} --host-memory 24M", "time -f %M").stderr) / 1024

    assert measure(512) - measure(32) < 24


def test_memory_that_another_program_holds_leads_to_smaller_parts(wide):
    succeed(f"{JOB} --tilt 30")
    expected = read_volume("v.h5")
    assert count_passes(succeed(f"{JOB} --tilt 30", shim(device_bytes=3 << 20))) > 1
    assert error(read_volume("v.h5"), expected) < 1e-5
    refuse(f"{JOB} --tilt 30", "another program", shim(device_bytes=200 << 10))


def test_blank_views_and_dead_rows_do_not_depend_on_the_parts(wide):
    wide.views[5] = 0
    wide.views[9, :60] = 0
    wide.views[:, 20:50] = 0
    wide.write_exchange()
    job = f"{JOB} --tilt 0"
    succeed(job, warning="1 blank views, from view 5")
    expected = read_volume("v.h5")
    succeed(f"{job} --device-memory {find_least(job, '--device-memory')}M", warning="1 blank views, from view 5")
    assert error(read_volume("v.h5"), expected) < 1e-5


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "u4"])
def test_every_pixel_type_gives_the_volume_of_its_floats(scan, dtype):
    frames = [np.round(part / 500) + 1 for part in (scan.views, scan.flats, scan.darks)]
    volumes = []
    for stored in (dtype, "f4"):
        Scan(*(part.astype(stored) for part in frames), scan.angles).write_exchange()
        succeed("reconstruct s.h5 --tilt 30 --center 23.5 -o v.h5 --overwrite")
        volumes.append(read_volume("v.h5"))
    assert error(*volumes) == 0


def test_amounts_are_read_as_people_write_them(wide):
    for text in ("1.5k", "1536", "1.5 KiB", "1.5KB"):
        refuse(f"{JOB} --tilt 30 --host-memory '{text}'", "memory of 1.5 KiB")
    for text in ("lots", "-1G", "1,5G", "1.2.3G", "4X"):
        refuse(f"{JOB} --tilt 30 --device-memory={text}", "is not an amount of memory")


def test_timings_name_each_stage(wide):
    printed = succeed(f"{JOB} --tilt 30 --quiet --timings")
    seconds = {name: float(value) for value, name in re.findall(r"^ *([\d.]+)  (.*)$", printed, re.MULTILINE)}
    assert {"starting devices", "reading", "filtering", "backprojecting", "downloading", "writing"} < seconds.keys()
    assert seconds["filtering"] + seconds["backprojecting"] < seconds["reconstructing"] + 0.002
    assert seconds["uploading and correcting"] + seconds["filtering"] + seconds["backprojecting"] > 0
