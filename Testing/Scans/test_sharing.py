"""One reconstruction on several devices, and on the ranks of mpirun."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import Scan, error, find_module, read_volume, refuse, run, shim, succeed

JOB = "reconstruct s.h5 --tilt 30 --size 96,96,31"


@pytest.fixture(autouse=True)
def two_devices(monkeypatch, tmp_path):
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", tmp_path)
    monkeypatch.setenv("OCL_ICD_VENDORS", f"{tmp_path}/")
    monkeypatch.setenv("POCL_DEVICES", "pthread pthread")
    for name in ("LAMINO_DEVICE", "OCL_ICD_FILENAMES"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def alone():
    succeed("simulate s.h5 --width 96 --height 64 --views 60 --center 50")
    succeed(f"{JOB} -o alone.h5 --preview alone.png")
    return read_volume("alone.h5")


def list_shares(summary):
    return [int(count) for count in re.findall(r"Share: +(\d+) slices", summary)]


def mpirun(ranks):
    if not find_module("liblamino-mpi.so").exists():
        pytest.skip("built without LAMINO_MPI")
    return f"mpirun --allow-run-as-root --oversubscribe -n {ranks}"


def on_rank(rank, launcher):
    return shlex.join(["sh", "-c", f'[ $OMPI_COMM_WORLD_RANK = {rank} ] && exec {launcher} "$@"; exec "$@"', "sh"])


@pytest.mark.parametrize("options", ["--device all", "--device 1,0 --device-memory 2M"])
def test_like_devices_share_evenly(alone, options):
    assert list_shares(succeed(f"{JOB} -o v.tif {options}")) == [16, 15]
    assert error(read_volume("v.tif"), alone) < 1e-5


def test_unlike_devices_give_the_same_volume(alone, monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "pthread basic")
    assert sum(list_shares(succeed(f"{JOB} -o v.h5 --device all"))) == 31
    assert error(read_volume("v.h5"), alone) < 1e-5


def test_devices_share_a_scan_that_itk_reads():
    views = Scan.simulate("--width 96 --height 64 --views 300 --tilt 0").line_integrals().astype("<f4")
    views.tofile("x.raw")
    Path("x.mhd").write_text("NDims = 3\nDimSize = 96 64 300\nElementType = MET_FLOAT\nElementDataFile = x.raw\n")
    job = "reconstruct x.mhd --line-integrals --angle-range 0,360 --tilt 0 --center 47.5 --size 32,32,60"
    succeed(f"{job} -o one.h5")
    succeed(f"{job} -o two.h5 --device all")
    assert error(read_volume("two.h5"), read_volume("one.h5")) < 1e-5


def test_lists_of_devices_are_checked(alone):
    refuse(f"{JOB} -o v.h5 --device 0,7", "No OpenCL device matches '7'")
    refuse(f"{JOB} -o v.h5 --device 0,", "empty item")
    assert succeed(f"{JOB} -o v.h5 --device 1,1").count("Device:") == 1
    assert succeed(f"{JOB} -o w.h5 --device all --algorithm sirt --iterations 1").count("Device:") == 1


@pytest.mark.parametrize(("ranks", "output"), [(1, "v.h5"), (2, "v.tif"), (3, "v/"), (3, "v.h5")])
def test_ranks_give_the_same_volume_and_one_summary(alone, ranks, output):
    summary = succeed(f"{JOB} -o {output} --preview v.png", mpirun(ranks))
    assert (summary.count("Wrote"), list_shares(summary)) == (1, {1: [], 2: [16, 15], 3: [10, 11, 10]}[ranks])
    assert error(read_volume(output), alone) < 1e-5
    assert Path("v.png").stat().st_size == pytest.approx(Path("alone.png").stat().st_size, rel=0.01)


@pytest.mark.parametrize("ranks", [0, 2])
def test_all_share_the_shifts_and_the_plane_that_the_first_finds(ranks):
    succeed(
        "simulate s.h5 --phantom board --sample-scale 1.8 --width 80 --height 56 --views 100 --jitter 1 --lean 2,0,0"
    )
    job = "reconstruct s.h5 --tilt 30 --size 40,40,8 --motion --level -o v.h5"
    assert list_shares(succeed(job, mpirun(ranks)) if ranks else succeed(f"{job} --device all")) == [4, 4]
    succeed("reconstruct --config v.h5 -o alone.h5")
    assert error(read_volume("v.h5"), read_volume("alone.h5")) < 1e-5


def test_a_rank_takes_its_own_device(alone, monkeypatch):
    monkeypatch.setenv("POCL_DEVICES", "pthread basic")
    summary = succeed(f"{JOB} -o v.h5", mpirun(2))
    assert sorted(re.findall(r"slices on ([a-z]+)", summary)) == ["basic", "pthread"]
    assert error(read_volume("v.h5"), alone) < 1e-5


def test_there_may_be_more_ranks_than_slices(alone):
    succeed("reconstruct s.h5 --tilt 30 --size 96,96,1 -o v.h5", mpirun(3))
    assert error(read_volume("v.h5")[0], alone[15]) < 1e-5


@pytest.mark.parametrize(
    ("rank", "fault", "message"),
    [
        (1, lambda: shim(full_after=3), "rank 1: Cannot write 'v.h5': No space left"),
        (0, lambda: shim(full_after=3), "rank 0: Cannot write 'v.h5': No space left"),
        (1, lambda: "env LAMINO_DEVICE=nowhere", "rank 1: No OpenCL device matches"),
    ],
)
def test_a_rank_that_fails_ends_the_job_with_its_message(alone, rank, fault, message):
    result = run(f"{JOB} -o v.h5", f"{mpirun(2)} {on_rank(rank, fault())}")
    assert result.returncode != 0
    assert message in result.stderr
    assert not Path("v.h5").exists()
    succeed(f"{JOB} -o v.h5 --resume", mpirun(3))
    assert error(read_volume("v.h5"), alone) < 1e-5


def test_a_mistake_is_reported_once(alone):
    for options, message in (("-o alone.h5", "exists already"), ("-o v.h5 --algorithm sirt", "cannot be shared")):
        result = run(f"{JOB} {options}", mpirun(3))
        assert (result.returncode, result.stderr.count(message)) == (1, 1)
