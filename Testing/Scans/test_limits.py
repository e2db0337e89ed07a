"""Runs under the limits that `ulimit` sets."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import error, read_volume, refuse, run, shim, succeed

JOB = "reconstruct simulated.h5 --tilt 30 --center 23.5 --overwrite -o limited.h5"
# The drivers' threads and the stacks of ours grow with the machine.
FOR_THREADS = 64 * (os.cpu_count() or 1)


@pytest.fixture
def limit():
    """Makes launchers with a limit, and with PoCL as the only driver."""
    Path("vendors").mkdir()
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", "vendors")
    drivers = f"env -u OCL_ICD_FILENAMES -u LAMINO_DEVICE OCL_ICD_VENDORS={Path('vendors').absolute()}/"
    return lambda kind, mebibytes: f"{drivers} prlimit --{kind}={mebibytes << 20} --stack={8 << 20}"


@pytest.mark.parametrize("kind, option", [("as", "-v"), ("data", "-d")])
def test_a_memory_limit_too_low_for_the_drivers_is_named(scan, limit, kind, option):
    for mebibytes in (100, 300):
        refuse(JOB, f"(ulimit {option}) is too low", limit(kind, mebibytes + FOR_THREADS // 4))


def test_a_volume_past_the_memory_limit_is_made_in_parts(limit):
    succeed("simulate simulated.h5 --width 48 --height 36 --views 2")
    # The volume alone takes more than the limit leaves beside the program and the driver.
    succeed(f"{JOB} --size 1024,1024,200", limit("as", 700 + FOR_THREADS))
    limited = read_volume("limited.h5")[::9, 480:544, 480:544].copy()
    succeed(f"{JOB} --size 64,64,200")
    assert error(limited, read_volume("limited.h5")[::9]) < 1e-5


def test_a_solver_past_the_memory_limit_is_refused(scan, limit):
    job = f"{JOB} --algorithm cgls --size 1024,1024,{FOR_THREADS}"
    refuse(job, "on the device", limit("data", 500 + FOR_THREADS))


def test_a_run_makes_do_with_the_threads_that_can_start_or_says_that_it_cannot(scan):
    succeed(JOB)
    expected = read_volume("limited.h5")
    outcomes = set()
    for threads in (*range(12), 1000):
        Path("limited.h5").unlink(missing_ok=True)
        result = run(JOB, shim(threads=threads))
        outcomes.add(result.returncode)
        if result.returncode == 0:
            assert error(read_volume("limited.h5"), expected) < 1e-5
        else:
            assert result.stderr.count("\n") == 1 and not Path("limited.h5").exists()
    assert outcomes == {0, 1}
