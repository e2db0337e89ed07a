"""The units and directions of volumes and images, and what an output may be named."""

import gzip
import re
import struct
import zlib
from pathlib import Path

import h5py
import numpy as np
import pytest
import tifffile
from conftest import error, info, read_volume, reconstruct, refuse, succeed

PIXELS = np.random.default_rng(2).random((5, 7, 6), "f4")
MICROMETRES = {"": 1e3, "mm": 1e3, "cm": 1e4, "um": 1, "micron": 1, "\u00b5m": 1, "nm": 1e-3, "angstrom": 1e-4}
CARRIERS = ["b.tif", "b.ome.tif", "b.h5", "b.nrrd", "b.mha", "b.nii", "c.nii.gz", "b.vtk", "b.mrc"]


def copy(source, target):
    succeed(f"filter median {source} {target} --radius 0 --overwrite")


def find_sigmas(name, sigma=1):
    text = succeed(f"filter gaussian {name} smooth.nrrd --sigma {sigma} --overwrite")
    return [float(value) for value in re.search("Sigma is (.*) pixels", text)[1].split(" x ")]


def write_nrrd(name, fields, pixels=PIXELS):
    sizes = " ".join(map(str, pixels.shape[::-1]))
    header = f"NRRD0004\ntype: float\ndimension: 3\nsizes: {sizes}\nendian: little\nencoding: raw\n{fields}\n\n"
    Path(name).write_bytes(header.encode() + pixels.tobytes())


def read_lengths(name):
    """The spacing as (x, y, z), and the micrometres in its unit, or None for pixels."""
    data = Path(name).read_bytes()

    def find(pattern):
        match = re.search(pattern.encode(), data)
        return match[1].decode() if match else ""

    def find_numbers(pattern):
        return np.array(re.findall(r"[-+.e\d]+", find(pattern)), float)

    if name.endswith(".ome.tif"):
        pixels = tifffile.xml2dict(tifffile.tiffcomment(name))["OME"]["Image"]["Pixels"]
        unit = MICROMETRES[pixels.get("PhysicalSizeXUnit", "um")] if "PhysicalSizeX" in pixels else None
        return np.array([pixels.get(f"PhysicalSize{axis}", 1) for axis in "XYZ"]), unit
    if name.endswith(".tif"):
        with tifffile.TiffFile(name) as file:
            keys = file.imagej_metadata
            spacing = [1 / value for value in file.pages[0].resolution]
        return np.array([*spacing, keys["spacing"]]), MICROMETRES.get(keys["unit"].encode().decode("unicode_escape"))
    if name.endswith(".h5"):
        with h5py.File(name) as file:
            attributes = file["exchange/data"].attrs
            return attributes["spacing"][::-1], MICROMETRES.get(attributes["length_units"])
    if name.endswith(".nrrd"):
        return find_numbers("space directions: (.*)")[::4], MICROMETRES.get(find('space units: "(.*?)"'))
    if name.endswith(".mha"):
        return find_numbers("ElementSpacing = (.*)"), MICROMETRES.get(find("(?:DistanceUnits|length_units) = (.*)"))
    if name.endswith(".vtk"):
        return find_numbers("SPACING (.*)"), 1e3
    if name.endswith(".mrc"):
        return np.frombuffer(data, "f4", 3, 40) / np.frombuffer(data, "i4", 3, 28), 1e-4
    data = gzip.decompress(data) if name.endswith(".gz") else data
    return np.frombuffer(data, "f4", 3, 80), {1: 1e6, 2: 1e3, 3: 1}.get(data[123] & 7)


def expect_micrometres(name):
    spacing, unit = read_lengths(name)
    assert spacing * unit == pytest.approx([0.5, 0.25, 2], 1e-5), name


def write_imagej(name, resolution=(2, 4), unit="micron", **keys):
    keys = {"axes": "ZYX", "unit": unit, "spacing": 2, **keys}
    tifffile.imwrite(name, PIXELS, imagej=True, resolution=resolution, metadata=keys)


@pytest.mark.parametrize("name", CARRIERS)
def test_micrometres_pass_through_every_format(name):
    write_imagej("a.tif", xorigin=-6, yorigin=4, zorigin=-1)
    copy("a.tif", name)
    expect_micrometres(name)
    copy(name, "back.h5")
    expect_micrometres("back.h5")
    assert np.array_equal(read_volume("back.h5"), PIXELS)
    with h5py.File("back.h5") as file:
        assert file["exchange/data"].attrs["origin"] * read_lengths("back.h5")[1] == pytest.approx([2, -1, 3], 1e-5)


def test_units_as_other_programs_state_them():
    write_imagej("escaped.tif", unit="\\u00B5m")
    write_imagej("mixed.tif", zunit="nm", spacing=2000)
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2000, "PhysicalSizeZUnit": "nm"}
    tifffile.imwrite("a.ome.tif", PIXELS, metadata={"axes": "ZYX", **sizes})
    write_nrrd("axes.nrrd", 'spacings: 0.5 0.25 2000\nunits: "um" "um" "nm"')
    directions = "space directions: (0.5,0,0) (0,0.25,0) (0,0,2)"
    write_nrrd("space.nrrd", f'space dimension: 3\n{directions}\nspace units: "microns" "microns" "microns"')
    header = "NDims = 3\nDistanceUnits = um\nElementSpacing = 0.5 0.25 2\nDimSize = 6 7 5\nElementType = MET_FLOAT\n"
    Path("a.mha").write_bytes(f"{header}BinaryData = True\nElementDataFile = LOCAL\n".encode() + PIXELS.tobytes())
    for name in ("escaped.tif", "mixed.tif", "a.ome.tif", "axes.nrrd", "space.nrrd", "a.mha"):
        assert find_sigmas(name) == [2, 4, 0.5], name
        copy(name, "out.nii")
        expect_micrometres("out.nii")
    copy("axes.nrrd", "out.nrrd")
    assert read_lengths("out.nrrd")[1] == 1
    copy("escaped.tif", "out.tif")
    assert read_lengths("out.tif")[1] == 1


def test_nifti_in_micrometres_keeps_its_origin():
    write_nrrd("a.nrrd", "space dimension: 3\nspace directions: (0.5,0,0) (0,0.25,0) (0,0,2)\nspace origin: (3,-1,2)")
    copy("a.nrrd", "a.nii")
    data = bytearray(Path("a.nii").read_bytes())
    data[123] = 3
    Path("a.nii").write_bytes(data)
    copy("a.nii", "b.h5")
    expect_micrometres("b.h5")
    with h5py.File("b.h5") as file:
        assert file["exchange/data"].attrs["origin"] == pytest.approx([0.002, -0.001, 0.003])


@pytest.mark.parametrize("name", CARRIERS)
def test_pixels_do_not_become_millimetres(name):
    tifffile.imwrite("a.tif", PIXELS)
    copy("a.tif", name)
    assert name.endswith((".vtk", ".mrc")) or read_lengths(name)[1] is None
    copy(name, "back.tif")
    spacing, unit = read_lengths("back.tif")
    assert (list(spacing), unit) == ([1, 1, 1], None)


@pytest.mark.parametrize("name", ["v.nrrd", "v.mha", "v.nii", "v.ome.tif", "v.h5"])
def test_reconstruction_states_its_unit(scan, name):
    succeed(f"reconstruct simulated.h5 --tilt 30 -o {name}")
    assert read_lengths(name)[1] is None
    succeed(f"reconstruct --config {name} --pixel-size 0.01 -o mm_{name}")
    assert read_lengths(f"mm_{name}")[1] == 1e3
    assert find_sigmas(f"mm_{name}", 0.02) == [2, 2, 2]


def test_a_printers_resolution_is_no_spacing():
    picture = (PIXELS[0] * 255).astype("u1")
    for resolution, unit in ((72, "inch"), (220, "inch"), (300 / 2.54, "centimeter"), (1, "centimeter"), (96, "none")):
        tifffile.imwrite("a.tif", picture, resolution=(resolution, resolution), resolutionunit=unit)
        assert find_sigmas("a.tif") == [1, 1], unit
    write_imagej("fiji.tif", (300, 300), "inch")
    assert find_sigmas("fiji.tif") == [1, 1, 1]
    for name in ("a.jpg", "a.bmp", "a.png"):
        copy("a.tif", name)
    jpeg, bmp, png = (Path(name).read_bytes() for name in ("a.jpg", "a.bmp", "a.png"))
    Path("a.jpg").write_bytes(jpeg[:13] + struct.pack(">BHH", 1, 300, 300) + jpeg[18:])
    Path("a.bmp").write_bytes(bmp[:38] + struct.pack("<II", 11811, 11811) + bmp[46:])
    chunk = b"pHYs" + struct.pack(">IIB", 11811, 11811, 1)
    Path("a.png").write_bytes(png[:33] + struct.pack(">I13sI", 9, chunk, zlib.crc32(chunk)) + png[33:])
    for name in ("a.jpg", "a.bmp", "a.png"):
        assert find_sigmas(name) == [1, 1], name


def test_a_measured_resolution_is_a_spacing():
    for resolution, unit, software in (
        (50800, "inch", "camera"),
        (2000, "centimeter", ""),
        (254, "inch", "InsightToolkit"),
    ):
        tifffile.imwrite(
            "a.tif", PIXELS[0], resolution=(resolution, resolution), resolutionunit=unit, software=software
        )
        assert find_sigmas("a.tif", 2 * {"inch": 25.4, "centimeter": 10}[unit] / resolution) == [2, 2]


def test_filter_reads_and_writes_hdf5_volumes(scan):
    volume = reconstruct("simulated.h5")
    succeed("filter convolve v.h5 f.h5 --kernel 2 --axes z")
    assert np.array_equal(read_volume("f.h5"), 2 * volume)
    with h5py.File("empty.h5", "w") as file:
        file.create_dataset("exchange/data", (4, 5, 6), "f4")
    refuse("filter median empty.h5 o.h5 --radius 1", "empty.h5")


@pytest.mark.parametrize("name", ["v.h5", "v.tif", "v.ome.tif"])
def test_project_honours_the_direction(name):
    def project(volume):
        succeed(f"project {volume} -o p.h5 --overwrite --tilt 30 --views 5")
        return read_volume("p.h5")

    write_nrrd("plain.nrrd", "space dimension: 3\nspace directions: (1,0,0) (0,1,0) (0,0,1)\nspace origin: (-2,-3,-1)")
    turned = "space dimension: 3\nspace directions: (0,0,-1) (1,0,0) (0,1,0)\nspace origin: (-2,-3,3)"
    write_nrrd("turned.nrrd", turned, PIXELS[::-1].transpose(1, 2, 0))
    copy("turned.nrrd", name)
    assert error(project(name), project("plain.nrrd")) < 1e-5
    if name == "v.h5":
        with h5py.File(name) as file:
            assert file["exchange/data"].attrs["direction"].tolist() == [[0, 0, -1], [1, 0, 0], [0, 1, 0]]


def test_a_reconstructed_origin_of_zero_is_kept(scan):
    for name, offset in (("corner.h5", "4,4,0"), ("near.h5", "4.0001,4,0")):
        succeed(f"reconstruct simulated.h5 --tilt 30 --size 9,9,1 --offset {offset} -o {name}")
        succeed(f"project {name} -o p_{name} --tilt 30 --views 5 --width 24 --height 16")
    assert error(read_volume("p_corner.h5"), read_volume("p_near.h5")) < 1e-2


def test_folder_name_promises_no_other_format(scan):
    for name in ("v.ome.zarr/", "v.ZARR//", "v.n5/", "v.h5/", "v.nii.gz/"):
        refuse(f"reconstruct simulated.h5 --tilt 30 -o {name}", "folder of TIFF slices")
    succeed("reconstruct simulated.h5 --tilt 30 -o tilt_30.5/")
    assert info("tilt_30.5")["format"] == "TIFF"


def test_no_output_replaces_an_input():
    def refuse_filter(source, target):
        refuse(f"filter median {source} {target} --radius 1 --overwrite", "is an input")

    tifffile.imwrite("a.tif", PIXELS)
    Path("link.tif").symlink_to("a.tif")
    refuse_filter("a.tif", "./link.tif")
    Path("pixels.mrc").write_bytes(PIXELS.tobytes())
    names = [f"slice{index:02}.vtk" for index in range(5)]
    for name, pixels in zip(names, PIXELS, strict=True):
        Path(name).write_bytes(pixels.tobytes())
    meta = "NDims = 3\nDimSize = 6 7 5\nElementType = MET_FLOAT\nBinaryData = True\nElementDataFile = "
    nrrd = "NRRD0004\ntype: float\ndimension: 3\nsizes: 6 7 5\nendian: little\nencoding: raw\ndata file: "
    for field in ("pixels.mrc", "slice%02d.vtk 0 4 1", "\n".join(["LIST", *names])):
        for name, header in (("a.mhd", meta), ("a.nhdr", nrrd)):
            Path(name).write_text(f"{header}{field}\n")
            refuse_filter(name, field if field == "pixels.mrc" else names[3])
    with h5py.File("data.h5", "w") as file, h5py.File("link.h5", "w") as link:
        file["voxels"] = PIXELS
        link["exchange/data"] = h5py.ExternalLink("data.h5", "voxels")
    refuse_filter("link.h5", "data.h5")

    Path("raw.h5").write_bytes(PIXELS.tobytes())
    Path("a.nhdr").write_text(f"{nrrd}raw.h5\n")
    for volume, output in (("a.nhdr", "raw.h5"), ("link.h5", "data.h5")):
        refuse(f"project {volume} --tilt 30 -o {output} --overwrite", "the volume itself")
    np.savetxt("angles.h5", np.arange(8) * 45)
    refuse("project a.tif --tilt 30 --angles angles.h5 -o angles.h5 --overwrite", "is an input")
    np.savetxt("vectors.h5", [[0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]])
    refuse("project a.tif --vectors vectors.h5 -o vectors.h5 --overwrite", "is an input")


def test_a_stack_with_only_a_resolution_has_cubic_voxels():
    tifffile.imwrite("a.tif", PIXELS, resolution=(20000, 20000), resolutionunit="centimeter", photometric="minisblack")
    assert find_sigmas("a.tif", 0.001) == [2, 2, 2]
