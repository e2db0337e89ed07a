"""Cone and fan beams, `lamino project` and the solvers."""

import importlib
import os

import h5py
import numpy as np
import pytest
import tifffile
from conftest import Scan, disc, error, read_volume, reconstruct, refuse, refuse_scan, succeed, write_line_integrals

CONE = "--source-to-axis 200 --source-to-detector 300"


def write_volume(name, values):
    tifffile.imwrite(name, values.astype("f4"), photometric="minisblack")
    return name


def make_bell(shape, middle=(0, 3, -2), sigma=4):
    axes = np.ogrid[tuple(slice(size) for size in shape)]
    return np.exp(
        -sum((axis - (size - 1) / 2 - at) ** 2 for axis, size, at in zip(axes, shape, middle, strict=True))
        / 2
        / sigma**2
    )


def remove_missing_cone(volume, tilt):
    z, y, x = np.meshgrid(*[np.fft.fftfreq(96)] * 3, indexing="ij", sparse=True)
    return np.fft.fftn(volume, (96, 96, 96), (0, 1, 2))[np.hypot(x, y) >= abs(z) * np.tan(np.radians(tilt))]


def test_a_cone_gives_the_volume_of_a_parallel_beam_and_its_own_centre():
    options = "--width 96 --height 72 --views 120 --sample-scale 0.8"
    Scan.simulate(options)
    parallel = reconstruct("simulated.h5 --filter hann")
    Scan.simulate(f"{options} --source-to-axis 600 --source-to-detector 900 --center 50.5")
    cone = reconstruct("simulated.h5 --filter hann --source-to-axis 600 --source-to-detector 900")
    # The sample and the default voxels shrink by the magnification.
    assert error(disc(cone) / 1.5, disc(parallel)) < 0.05


def test_a_sweep_in_a_cone():
    Scan.simulate(f"--width 64 --height 48 --views 60 {CONE}")
    succeed(f"sweep simulated.h5 {CONE} --tilt 30 --parameter center --range 30.5,32.5,1 -o sweep.h5")
    assert error(read_volume("sweep.h5")[2], reconstruct(f"simulated.h5 {CONE} --center 32.5 --size 64,64,1")[0]) < 1e-5


@pytest.mark.parametrize(("tilt", "beam"), [(0, ""), (0, CONE), (35, f"--roll 3 {CONE}")])
def test_projecting_and_solving_gives_the_volume_back(tilt, beam):
    geometry = f"--tilt {tilt} {beam}"
    truth = make_bell((24, 32, 32), sigma=3)
    detector = "--views 60 --width 48 --height 48 --pixel-size 1"
    succeed(f"project {write_volume('t.tif', truth)} -o p.h5 {geometry} {detector}")
    options = f"p.h5 --line-integrals {geometry} --center 23.5 --size 32,32,24 --voxel-size 1"
    options += " --algorithm sart --min 0 --iterations 20"
    assert "Solved:   20 iterations" in succeed(f"reconstruct {options} -o v.h5")
    # No view measures the missing cone. Only the bound fills it, and slowly.
    assert error(remove_missing_cone(read_volume("v.h5"), tilt), remove_missing_cone(truth, tilt)) < 0.004
    assert error(read_volume("v.h5"), truth) < (0.05 if tilt else 0.004)
    succeed("reconstruct --config v.h5 -o again.h5")
    assert error(read_volume("again.h5"), read_volume("v.h5")) == 0


@pytest.mark.parametrize("name", ["w.h5", "w.tif", "w/", "w.nrrd", "w.nii"])
def test_project_takes_the_place_of_a_volume_from_its_file(name):
    # Voxels cannot fit the views of small, sharp balls, and that misfit would hide a misplaced volume.
    truth = write_volume("t.tif", make_bell((20, 32, 32), (1, -1, 2), sigma=2))
    succeed(f"project {truth} -o s.h5 --tilt 30 --views 40 --width 48 --height 36")
    grid = "--center 23.5 --pixel-size 0.01 --offset 2,-1,1 --size 24,24,16"
    succeed(f"reconstruct s.h5 --line-integrals --tilt 30 {grid} --algorithm cgls -o {name}")
    succeed(f"project {name} -o p.h5 --tilt 30 --views 40 --width 48 --height 36")
    assert error(read_volume("p.h5"), read_volume("s.h5")) < 0.005
    succeed("project --config p.h5 -o again.h5")
    assert error(read_volume("again.h5"), read_volume("p.h5")) == 0


def test_vectors_from_a_file():
    truth = write_volume("t.tif", make_bell((9, 20, 20), sigma=2))
    succeed(f"project {truth} -o circle.h5 --tilt 0 {CONE} --views 12 --width 32 --height 16 --pixel-size 1")
    x, y, zero = np.sin(np.arange(12) * np.pi / 6), np.cos(np.arange(12) * np.pi / 6), np.zeros(12)
    vectors = np.c_[200 * x, 200 * y, zero, -100 * x, -100 * y, zero, y, -x, zero, zero, zero, zero + 1]
    np.savetxt("a.txt", vectors, header="source, detector, column, row")
    np.savetxt("b.txt", np.char.replace(vectors.astype(str), ".", ","), "%s", ";", "\r\n")
    np.savetxt("c.txt", vectors, delimiter=",")
    for name in ("a.txt", "b.txt", "c.txt"):
        succeed(f"project {truth} -o p.h5 --overwrite --vectors {name} --width 32 --height 16")
        assert error(read_volume("p.h5"), read_volume("circle.h5")) < 1e-5
    options = "--line-integrals --algorithm cgls --iterations 3 --size 20,20,9 --voxel-size 1 --bin 2 --view-step 2"
    expected = reconstruct(f"circle.h5 {CONE} --center 15.5 {options}", tilt=0)
    succeed(f"reconstruct p.h5 --vectors a.txt {options} -o w.h5")
    assert error(read_volume("w.h5"), expected) < 1e-4
    np.savetxt("a.txt", vectors[:, :11])
    refuse(f"project {truth} -o x.h5 --vectors a.txt", "line 1 has 11 values")


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "#VALUE!"])
@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize(("option", "rest"), [("--tilt 0 --angles", ""), ("--vectors", ",1,0,0,1,0")])
def test_a_spreadsheet_error_is_not_a_comment(cell, row, option, rest):
    cells = ["10", "20", "30"]
    cells[row] = cell
    np.savetxt("a.csv", [first + rest for first in cells], "%s")
    refuse(f"project {write_volume('t.tif', np.ones((5, 8, 8)))} -o x.h5 {option} a.csv", f"line {row + 1}")


def test_masks_and_the_start_volume_from_files(scan):
    options = "--center 23.5 --algorithm sirt --iterations 3 --rows 2,34 --view-step 2"
    rays = np.ones((36, 48))
    rays[:, 20] = 0
    free = np.ones((12, 48, 48))
    free[:3] = 0
    options += f" --sinogram-mask {write_volume('r.tif', rays)} --volume-mask {write_volume('m.tif', free)}"
    options += f" --initial {write_volume('i.tif', 0.001 * (1 - free))}"
    views = scan.line_integrals()
    expected = reconstruct(f"{write_line_integrals(views)} {options}")
    assert (expected[:3] == np.float32(0.001)).all()
    views[::3, :, 20], views[1::3, :, 20] = np.nan, 50
    assert error(reconstruct(f"{write_line_integrals(views)} {options}"), expected) == 0


@pytest.mark.parametrize("tilt", [0, 30])
@pytest.mark.parametrize("algorithm", ["sirt", "cgls"])
def test_a_wide_sample_does_not_pile_up_at_the_rim(tilt, algorithm):
    plate = np.zeros((8, 72, 72))
    plate[1:7] = 0.01
    succeed(f"project {write_volume('t.tif', plate)} -o p.h5 --tilt {tilt} --views 60 --width 48 --height 40")
    options = f"p.h5 --line-integrals --center 23.5 --size 40,40,8 --algorithm {algorithm}"

    def get_rim_over_plate(volume):
        """Summed along z, because a tilted scan does not show how a plate is layered."""
        return volume[:, 12:28, 0].sum(0).mean() / 0.06

    assert get_rim_over_plate(reconstruct(f"{options} --padding 0", tilt)) > 2
    assert get_rim_over_plate(reconstruct(options, tilt)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--iterations 5", "needs an --algorithm"),
        ("--algorithm art", "not fbp, sirt"),
        ("--algorithm cgls --min 0", "CGLS cannot"),
        ("--algorithm tv --min 1 --max 0", "below the maximum"),
        ("--algorithm sirt --filter hann", "filtered backprojection only"),
        ("--algorithm sirt --initial simulated.h5", "start volume has 48 x 36 x 40"),
        ("--algorithm sirt --center 23.5 --size 1000,1000,200 --device-memory 1G", "on the device"),
        ("--source-to-axis 100", "needs both"),
        ("--source-to-axis 300 --source-to-detector 200", "no less than"),
        ("--source-to-axis 20 --source-to-detector 20", "reaches the source"),
        (f"{CONE} --angle-range 0,200", "from a full turn"),
        ("--rays-per-voxel 0", "1 to 16"),
    ],
)
def test_bad_options(scan, options, cause):
    refuse_scan(f"simulated.h5 {options}", cause)


def test_measured_fan_beam(outside):
    name = outside / "scans/htc2022_fan.h5"
    geometry = "--pixel-size 0.2 --source-to-axis 410.66 --source-to-detector 553.74 --size 512,512,1"
    with h5py.File(name) as file:
        theirs = file["reference_fbp"][:]
    for center in ("279.5", "auto"):
        ours = reconstruct(f"{name} --line-integrals {geometry} --center {center}", tilt=0) * 0.14832
        assert error(disc(ours, 250 / 512), disc(theirs[None], 250 / 512)) < 0.015, center


@pytest.mark.parametrize("beam", ["parallel", "fanflat"])
def test_astra_agrees_in_2d(beam):
    astra = importlib.import_module("astra") if os.environ.get("LAMINO_TEST_ASTRA") else pytest.importorskip("astra")
    angles = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    # ASTRA backprojects ray by ray, which leaves ripples unless the rays are denser than the voxels.
    geometry = astra.geom_2vec(
        astra.create_proj_geom(beam, 0.25, 1024, angles, *([600, 200] if beam == "fanflat" else []))
    )
    projector = astra.create_projector(
        "linear" if beam == "parallel" else "line_fanflat", geometry, astra.create_vol_geom(128, 128)
    )
    truth = make_bell((1, 128, 128), (0, 18, -12), 12) + make_bell((1, 128, 128), (0, -16, 22), 8)
    sinogram_id, sinogram = astra.create_sino(truth[0], projector)
    np.savetxt("vectors.txt", geometry["Vectors"])
    succeed(f"project {write_volume('t.tif', truth)} -o p.h5 --vectors vectors.txt --width 1024 --height 1")
    assert error(read_volume("p.h5")[:, 0], sinogram) < 0.005

    volume_id = astra.data2d.create("-vol", astra.create_vol_geom(128, 128))
    settings = {"ProjectorId": projector, "ProjectionDataId": sinogram_id, "ReconstructionDataId": volume_id}
    astra.algorithm.run(astra.algorithm.create({"type": "SIRT", **settings}), 20)
    options = "--sinogram --line-integrals --vectors vectors.txt --size 128,128,1 --algorithm sirt --iterations 20"
    succeed(f"reconstruct {write_volume('s.tif', sinogram)} {options} -o v.h5")
    assert error(read_volume("v.h5")[0], astra.data2d.get(volume_id)) < 0.01
