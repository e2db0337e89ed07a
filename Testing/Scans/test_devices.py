"""The list of devices, the self-test, and what the kernels must keep to for any device."""

import re
import shutil
from pathlib import Path

from conftest import find_module, refuse, run, succeed

KERNELS = Path(__file__).parents[2] / "Kernels"


def test_a_gpu_that_is_too_old_is_skipped_with_the_reason():
    Path("vendors").mkdir()
    Path("vendors/old.icd").write_text(str(find_module("liblamino_broken_driver.so")))
    drivers = f"env -u OCL_ICD_FILENAMES -u LAMINO_DEVICE OCL_ICD_VENDORS={Path('vendors').absolute()}/"
    old = f"{drivers} BROKEN_DRIVER_IS_OLD=1"
    reason = "Skipped Old GPU (OpenCL 1.2 Broken): it has OpenCL 1.1 Mesa, and LaminoCL needs 1.2."
    refuse("devices", reason, old)
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", "vendors")
    usable, skipped = succeed("devices", old).splitlines()
    assert usable.startswith("* 0: ") and "Portable" in usable
    assert skipped == reason
    refuse("devices --check --device old", reason, old)
    assert "it cannot list its devices" in succeed("devices", drivers)


def test_the_self_test_passes():
    assert len(re.findall(r" ok +error", succeed("devices --check"))) in (17, 21)


def test_the_self_test_finds_a_wrong_kernel_and_one_that_does_not_build():
    shutil.copytree(KERNELS, "kernels")
    Path("kernels/Projection/Binning.cl").write_text("not a kernel")
    ramp = Path("kernels/Projection/Ramp.cl")
    ramp.write_text(ramp.read_text().replace("*= factor", "*= 1.001f * factor"))
    result = run("devices --check", "env LAMINO_KERNEL_PATH=kernels")
    assert result.returncode == 1
    assert {"ramp", "binning"} <= set(re.findall(r"(\w+) +FAILED", result.stdout)) <= {"ramp", "binning", "alignment"}


def test_tuning_refuses_at_once_where_it_cannot_store():
    Path("file").touch()
    refuse("tune", "Cannot store", "env LAMINO_CACHE_DIR=file/cache")


def test_kernels_hold_no_double_literal():
    literal = re.compile(r"(?<![\w.])(?:0x[\da-f.]+p[-+]?\d+|(?:\d+\.\d*|\.\d+)(?:e[-+]?\d+)?|\d+e[-+]?\d+)(?![\w.])")
    assert literal.findall("1.5 2.f .5e3 1e-6f 0x1p-8 v.s0 3 0x1p3f") == ["1.5", ".5e3", "0x1p-8"]
    found = {path.name: literal.findall(re.sub("//.*", "", path.read_text())) for path in KERNELS.rglob("*.cl")}
    assert len(found) > 30
    assert {name: literals for name, literals in found.items() if literals} == {}


def test_the_version_is_the_changelogs_latest():
    latest = re.search(r"## (\d\S+)", (KERNELS.parent / "CHANGELOG.md").read_text())[1]
    assert succeed("--version") == f"lamino {latest}\n"
