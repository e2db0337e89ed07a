"""The ways in which programs arrange a stack in TIFF files."""

import os
import re
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import error, info, read_volume, reconstruct, refuse, succeed

GREY = {"photometric": "minisblack"}
ONE_DIRECTORY = [
    {"truncate": True},
    {"truncate": True, "byteorder": ">", "bigtiff": True, "rowsperstrip": 7},
    {"truncate": True, "imagej": True, "byteorder": ">", "metadata": {"axes": "ZYX"}},
    {"truncate": True, "imagej": True, "metadata": {"axes": "TYX"}},
    {"volumetric": True},
    {"volumetric": True, "rowsperstrip": 7, "compression": "zlib", "predictor": True, "byteorder": ">"},
    {"volumetric": True, "rowsperstrip": 7, "compression": "zlib", "bigtiff": True},
    {"volumetric": True, "tile": (16, 16)},
    {"volumetric": True, "tile": (3, 16, 32), "compression": "zlib", "metadata": None},
]


def noise(*shape):
    return np.random.default_rng(5).integers(0, 60000, shape, "u2")


def copy(name, output="out.tif"):
    succeed(f"filter median {name} {output} --radius 0 --overwrite")
    return read_volume(output)


def refuse_copy(name, cause):
    refuse(f"filter median {name} refused.tif --radius 0", cause)


def describe(name, description):
    with tifffile.TiffFile(name, mode="r+b") as file:
        file.pages[0].tags["ImageDescription"].overwrite(description)


def ome_xml(sizes, data, uuid=""):
    return (
        f'<?xml version="1.0"?><OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="{uuid}">'
        f'<Image ID="Image:0"><Pixels ID="Pixels:0" DimensionOrder="XYCZT" {sizes}>{data}</Pixels></Image></OME>'
    )


@pytest.mark.parametrize("way", ONE_DIRECTORY)
def test_stack_in_one_directory(way):
    # Pages past 8 KiB are cut into strips by libtiff.
    pixels = noise(7, 90, 70)
    tifffile.imwrite("a.tif", pixels, **GREY, **way)
    assert np.array_equal(copy("a.tif"), pixels)
    os.truncate("a.tif", os.path.getsize("a.tif") * 2 // 3)
    refuse_copy("a.tif", "cut off")


def test_scan_in_one_directory(scan):
    options = "--flats f.tif --darks d.tif --angle-range 0,360 --rows 5,30 --columns 3,41 --view-step 2"
    for name, frames in (("p.tif", scan.views), ("f.tif", scan.flats), ("d.tif", scan.darks)):
        tifffile.imwrite(name, frames, **GREY)
    expected = reconstruct(f"p.tif {options}")
    for way in ONE_DIRECTORY[2], ONE_DIRECTORY[5], ONE_DIRECTORY[8]:
        tifffile.imwrite("p.tif", scan.views, **way)
        assert error(reconstruct(f"p.tif {options}"), expected) == 0, way


def test_arrays_added_to_one_file():
    pixels = noise(12, 9, 8)
    with tifffile.TiffWriter("a.tif") as file:
        file.write(pixels[:5], truncate=True)
        file.write(pixels[5])
        file.write(pixels[6:])
    assert np.array_equal(copy("a.tif"), pixels)


def test_metamorph_stack():
    pixels = noise(5, 9, 8)
    planes = [(33629, 5, 5, [1] * 10, True)]
    tifffile.imwrite("a.tif", pixels, truncate=True, extratags=planes)
    describe("a.tif", "Exposure: 10 ms")
    assert np.array_equal(copy("a.tif"), pixels)


def test_description_that_no_longer_fits():
    pixels = noise(5, 9, 8)
    tifffile.imwrite("a.tif", pixels[0], description='{"shape": [5, 9, 8]}', metadata=None)
    assert np.array_equal(copy("a.tif"), pixels[0])
    for description in (
        '{"shape": [6, 9, 8]}',
        "ImageJ=1.53\nimages=6\n",
        "ImageJ=1.53\nimages=6\nchannels=2\nslices=3\n",
    ):
        tifffile.imwrite("a.tif", pixels, description=description, metadata=None)
        refuse_copy("a.tif", "describes 6 pages, but holds 5")
    tifffile.imwrite("a.tif", pixels, description="<OME><Image></OME>", metadata=None)
    refuse_copy("a.tif", "OME-XML is damaged")


@pytest.mark.parametrize(
    "axes, way",
    [
        ("ZCYX", {"ome": True}),
        ("CZYX", {"ome": True}),
        ("TCYX", {"ome": True}),
        ("ZCYX", {"imagej": True}),
        ("ZCYX", {"imagej": True, "truncate": True}),
        ("CZYX", {}),
        ("CZYX", {"volumetric": True, "tile": (2, 16, 16)}),
    ],
)
def test_channels_are_filtered_apart(axes, way):
    pixels = noise(5, 3, 9, 8)
    stored = pixels.swapaxes(0, 1) if axes[0] == "C" else pixels
    tifffile.imwrite("a.tif", stored, metadata={"axes": axes}, **GREY, **way)
    padded = np.pad(pixels, [(1, 1), (0, 0), (0, 0), (0, 0)], "edge")
    expected = np.median([padded[:-2], padded[1:-1], padded[2:]], 0)
    for name in ("out.tif", "out.ome.tif"):
        succeed(f"filter median a.tif {name} --radius 0,0,1")
        with tifffile.TiffFile(name) as file:
            assert file.is_ome == (".ome" in name)
            assert file.series[0].axes == ("TCYX" if "T" in axes else "ZCYX")
            assert np.array_equal(file.asarray(), expected)
        assert np.array_equal(copy(name, "again.tif"), expected)
    refuse("info a.tif", "3 channels")


def test_colours_stay_within_their_page():
    pixels = noise(4, 9, 8, 3).astype("u1")
    planar = {"volumetric": True, "planarconfig": "separate", "rowsperstrip": 4, "compression": "zlib"}
    for stored, way in ((pixels, {"ome": True}), (pixels, {"imagej": True}), (np.moveaxis(pixels, 3, 0), planar)):
        tifffile.imwrite("a.tif", stored, photometric="rgb", **way, metadata={} if way is planar else {"axes": "ZYXS"})
        for name in ("out.tif", "out.ome.tif"):
            assert np.array_equal(copy("a.tif", name), pixels), way


def test_several_stacks_are_refused():
    pixels = noise(2, 5, 9, 8)
    for way in ({"ome": True}, {"imagej": True}, {}):
        tifffile.imwrite("a.tif", pixels, metadata={"axes": "TZYX"}, **way)
        refuse_copy("a.tif", "2 stacks of 5 slices")
        refuse("info a.tif", "2 stacks of 5 slices")
    tifffile.imwrite("a.tif", pixels)
    refuse("info a.tif", "2 stacks of 5 slices")
    tifffile.imwrite("a.tif", pixels, ome=True, metadata={"axes": "ZAYX"})
    refuse("info a.tif", "further axis 'angle'")
    tifffile.imwrite("a.tif", noise(5, 9, 8, 2), metadata={"axes": "ZYXC"})
    refuse("info a.tif", "its axes are ZYXC")
    with tifffile.TiffWriter("a.tif", ome=True) as file:
        for stack in pixels:
            file.write(stack, metadata={"axes": "ZYX"})
    refuse("info a.tif", "2 OME images")


def test_ome_lists_pages_in_any_order():
    pixels = noise(5, 9, 8)
    order = [3, 0, 4, 1, 2]
    data = "".join(f'<TiffData IFD="{page}" FirstT="{time}"/>' for page, time in enumerate(order))
    tifffile.imwrite("a.tif", pixels[order], description=ome_xml('SizeT="5"', data), metadata=None)
    assert np.array_equal(copy("a.tif"), pixels)
    assert info("a.tif")["views"] == 5


@pytest.mark.parametrize("has_companion", [False, True])
def test_ome_in_several_files(has_companion):
    def write(sizes, places):
        data = "".join(
            f'<TiffData {place} PlaneCount="5"><UUID FileName="p_{index}.ome.tif">urn:{index}</UUID></TiffData>'
            for index, place in enumerate(places)
        )
        Path("all.companion.ome").write_text(ome_xml(sizes, data))
        for index in range(2):
            link = f'<OME UUID="urn:{index}"><BinaryOnly MetadataFile="all.companion.ome"/></OME>'
            text = link if has_companion else ome_xml(sizes, data, f"urn:{index}")
            tifffile.imwrite(f"p_{index}.ome.tif", noise(5, 9, 8), description=text, metadata=None, ome=False)

    write('SizeZ="10"', ['FirstZ="0"', 'FirstZ="5"'])
    assert info(".")["views"] == 10
    refuse("info p_0.ome.tif", "only 5 of the 10 slices")
    write('SizeZ="5" SizeT="2"', ['FirstT="0"', 'FirstT="1"'])
    refuse("info .", "2 stacks of 5 slices")
    assert info("p_1.ome.tif")["views"] == 5


def test_ome_images_in_a_file_each():
    data = '<TiffData><UUID>urn:0</UUID></TiffData></Pixels></Image><Image><Pixels SizeT="5">'
    data += "<TiffData><UUID>urn:1</UUID></TiffData>"
    for index in range(2):
        text = ome_xml('SizeT="5"', data, f"urn:{index}")
        tifffile.imwrite(f"position_{index}.tif", noise(5, 9, 8), description=text, metadata=None)
    refuse("info .", "2 OME images")
    assert info("position_1.tif")["views"] == 5


def test_ome_channels_in_a_file_each():
    data = "".join(
        f'<TiffData IFD="0" FirstC="{index % 2}" FirstZ="{index // 2}"><UUID>urn:{index}</UUID></TiffData>'
        for index in range(6)
    )
    for index in range(6):
        text = ome_xml('SizeZ="3" SizeC="2"', data, f"urn:{index}")
        tifffile.imwrite(f"p_{index}.tif", noise(9, 8), description=text, metadata=None)
    refuse("info .", "2 channels")
    assert info("'p_[024].tif'")["views"] == 3


def store_as(upright, orientation):
    """TIFF names the side of the picture that row 0 lies at, and then that of column 0."""
    row, column = ["TL", "TR", "BR", "BL", "LT", "RT", "RB", "LB"][orientation - 1]
    flipped = upright[:, :: -1 if "B" in row + column else 1, :: -1 if "R" in row + column else 1]
    return flipped.swapaxes(1, 2) if row in "LR" else flipped


@pytest.mark.parametrize("orientation", range(2, 9))
def test_orientation(orientation):
    pixels = noise(5, 20, 33)
    tag = [(274, "H", 1, orientation, False)]
    tifffile.imwrite("a.tif", store_as(pixels, orientation), extratags=tag, tile=(16, 16))
    assert np.array_equal(copy("a.tif"), pixels)


def test_window_of_a_turned_scan(scan):
    options = "p.tif --line-integrals --angle-range 0,360 --rows 5,22 --columns 3,41"
    views = scan.line_integrals().astype("f4")
    tifffile.imwrite("p.tif", views)
    expected = reconstruct(options)
    for orientation in (4, 7):
        tifffile.imwrite("p.tif", store_as(views, orientation), extratags=[(274, "H", 1, orientation, False)])
        assert error(reconstruct(options), expected) == 0


def count_reads(arguments):
    """The kernel adds the system calls of a child that has ended to its parent's."""

    def count():
        return int(re.search(r"syscr: (\d+)", Path("/proc/self/io").read_text())[1])

    before = count()
    succeed(arguments)
    return count() - before


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="The kernel counts no reads")
def test_reads_are_linear_in_the_pages():
    reads = []
    for pages in (200, 200, 1000):
        tifffile.imwrite("p.tif", np.ones((pages, 8, 16), "f4"))
        scan = "reconstruct p.tif --line-integrals --angle-range 0,360 --tilt 30 --center 7.5 -o v.h5 --overwrite"
        reads.append(count_reads(scan) + count_reads("filter median p.tif out.tif --radius 0 --overwrite"))
    assert reads[2] - reads[1] < 100 * 800


@pytest.mark.parametrize("size", ["8,8,3", "3,2,2", "1,1,4"])
def test_tiny_volume(scan, size):
    expected = reconstruct(f"simulated.h5 --size {size}")
    for name in ("v.tif", "v.ome.tif"):
        succeed(f"reconstruct simulated.h5 --tilt 30 --size {size} -o {name}")
        assert np.array_equal(tifffile.imread(name).ravel(), expected.ravel())
    # ImageJ reads only the first directory, and takes the other pages to follow that one's.
    with tifffile.TiffFile("v.tif") as file:
        assert file.imagej_metadata["images"] == len(expected)
        start = file.pages[0].dataoffsets[0]
    assert struct.unpack_from(f"{expected.size}f", Path("v.tif").read_bytes(), start) == tuple(expected.ravel())
