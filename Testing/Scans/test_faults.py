"""Runs that end early, and --resume."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import h5py
import pytest
from conftest import error, read_volume, refuse, run, shim, succeed

# It takes several passes over the scan.
JOB = "reconstruct s.h5 --tilt 30 --center 63.5 --size 128,128,96 --device-memory 2M --host-memory 8M --overwrite"


@pytest.fixture
def whole():
    succeed("simulate s.h5 --width 128 --height 96 --views 48")
    succeed(f"{JOB} -o whole.h5 --preview whole.png")
    return read_volume("whole.h5")


def pause(arguments, slices=20):
    command = [*shlex.split(shim(stop_after=slices)), "lamino", *shlex.split(arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    return process


def go_on(process, *signals):
    for number in (*signals, signal.SIGCONT):
        process.send_signal(number)
    return process.communicate(timeout=60)[1]


def count_resumed(summary):
    return int(match[1]) if (match := re.search(r"Resumed: +(\d+)", summary)) else 0


def snapshot():
    """What a user sees."""
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file() and str(path)[0] != "."}


def hidden():
    return list(Path().glob(".*"))


@pytest.mark.parametrize("output", ["v.h5", "v.tif", "v/"])
@pytest.mark.parametrize("fault", ["interrupt", "kill", "full disk", "vanished scan"])
def test_a_fault_damages_nothing_and_the_run_resumes(whole, output, fault):
    succeed(f"{JOB} -o {output} --filter hann --preview v.png")
    before = snapshot()
    job = f"{JOB} -o {output} --preview v.png"
    if fault == "full disk":
        result = run(job, shim(full_after=20))
        status, message = result.returncode, result.stderr
        assert "No space left" in message
    else:
        process = pause(job)
        if fault == "vanished scan":
            os.rename("s.h5", "gone")
        message = go_on(process, *{"interrupt": [signal.SIGINT], "kill": [signal.SIGKILL]}.get(fault, []))
        status = process.returncode
        if fault == "vanished scan":
            assert "s.h5" in message
            os.rename("gone", "s.h5")
    assert status != 0
    assert fault == "kill" or (message.count("\n") == 1 and "for --resume" in message)
    assert snapshot() == before
    assert not [path for folder in hidden() for path in folder.iterdir() if path.suffix]

    # Other budgets cut the rest in other parts.
    assert 20 <= count_resumed(succeed(job.replace("2M", "3M").replace("8M", "1G") + " --resume")) < 96
    assert error(read_volume(output), whole) < 1e-5
    assert Path("v.png").stat().st_size == pytest.approx(Path("whole.png").stat().st_size, rel=0.01)
    assert not hidden()


def test_resuming_refuses_other_parameters_or_another_scan_and_keeps_the_slices(whole):
    go_on(pause(f"{JOB} -o v.h5"), signal.SIGKILL)
    refuse(f"{JOB} -o v.h5 --resume --filter hann", """'filter = "ramp"' has become 'filter = "hann"'""")
    refuse(f"{JOB} -o v.h5 --rows 5,500", "no range")
    refuse(f"{JOB} -o v.h5".replace("8M", "1K"), "too small")
    times = os.stat("s.h5")
    os.utime("s.h5")
    refuse(f"{JOB} -o v.h5 --resume", "s.h5: ")
    os.utime("s.h5", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert count_resumed(succeed(f"{JOB} -o v.h5 --resume")) >= 20


def test_slices_that_did_not_reach_the_disk_are_made_again(whole):
    go_on(pause(f"{JOB} -o v.h5"), signal.SIGKILL)
    with h5py.File(hidden()[0] / "unfinished", "a") as file:
        file["exchange/data"][3:5, 60] = 0
    assert count_resumed(succeed(f"{JOB} -o v.h5 --resume")) >= 18
    assert error(read_volume("v.h5")[3:5], whole[3:5]) < 1e-5


def test_a_run_without_resume_starts_again_and_one_with_nothing_to_resume_too(whole):
    go_on(pause(f"{JOB} -o v.h5 --filter hann"), signal.SIGKILL)
    for options in ("", "--resume"):
        assert count_resumed(succeed(f"{JOB} -o v.h5 {options}")) == 0
        assert error(read_volume("v.h5"), whole) == 0
        assert not hidden()


def test_two_runs_cannot_write_one_output(whole):
    first = pause(f"{JOB} -o v.h5")
    try:
        refuse(f"{JOB} -o v.h5 --filter hann", "another run is writing it")
    finally:
        assert go_on(first) == ""
    assert error(read_volume("v.h5"), whole) == 0


def test_a_scan_that_changes_in_mid_run_gives_no_volume(whole):
    process = pause(f"{JOB} -o v.h5")
    with open("s.h5", "r+b") as file:
        file.seek(1200000)
        file.write(bytes(1000))
    assert "changed while it was read" in go_on(process)
    assert not Path("v.h5").exists()


def test_a_link_in_the_place_of_the_hidden_folder_is_not_followed(whole):
    Path("mine").mkdir()
    Path("mine/notes").write_text("keep")
    Path(".lamino-partial-v.h5.work").symlink_to("mine")
    refuse(f"{JOB} -o v.h5", "is in the way")
    assert os.listdir("mine") == ["notes"]
