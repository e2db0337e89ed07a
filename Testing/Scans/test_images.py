"""Scans in TIFF and in ITK's formats."""

import os
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import error, info, reconstruct, refuse, refuse_scan, succeed, write_series

REFERENCES = "--flats scan/flats --darks scan/darks --angle-range 0,360"


@pytest.mark.parametrize("views", ["radios", "Tomo"])
def test_folder_with_subfolders(scan, expected, views):
    options = scan.write_folder(views=views)
    write_series("scan/flats2", scan.flats)
    folder = Path("scan", views)
    (folder / "img_7.tif").rename(folder / "IMG_007.TIFF")
    for name in (".hidden.tif", "._img_3.tif", "Thumbs.db", "scan.log", "img_3.tif.bak"):
        (folder / name).write_text("no image")
    assert error(reconstruct(options), expected) < 1e-6
    assert info("scan")["flat_sets"] == 2
    refuse_scan("scan", "has no angles")


def test_patterns_and_pages(scan, expected):
    for name, frames in (("p", scan.views), ("f", scan.flats), ("d", scan.darks)):
        write_series("all", frames, name + "_v2_{}.tif")
        tifffile.imwrite(f"{name}.tif", frames, photometric="minisblack")
    write_series("parts", np.split(scan.views, [7, 30]), photometric="minisblack")
    for options in ("'all/p_*' --flats 'all/f_*.tif' --darks 'all/d*'", "p.tif --flats f.tif --darks d.tif"):
        assert error(reconstruct(f"{options} --angle-range 0,360"), expected) == 0
    assert error(reconstruct("parts --flats f.tif --darks d.tif --angle-range 0,360"), expected) == 0
    refuse_scan("all --angle-range 0,360", "not named as one series")
    refuse_scan("'all/x*' --angle-range 0,360", "No .tif or .tiff file matches")
    refuse("reconstruct p.tif --flats f.tif --angle-range 0,360 --tilt 30 -o f.tif --overwrite", "the scan itself")


def test_windows_of_every_layout(scan):
    window = "--rows 5,30 --columns 3,41 --view-step 3"
    expected = reconstruct(f"simulated.h5 {window}")
    scan.write_folder()
    for layout in ({"tile": (16, 32)}, {"rowsperstrip": 7, "compression": "zlib"}, {"byteorder": ">", "bigtiff": True}):
        tifffile.imwrite("p.tif", scan.views, **layout)
        assert error(reconstruct(f"p.tif {REFERENCES} {window}"), expected) == 0, layout


def test_strays_and_gaps_are_reported(scan):
    options = scan.write_folder()
    for index in (0, 12):
        name = f"scan/radios/img_{index}.tif"
        tifffile.imwrite(name, scan.views[0, :30])
        refuse_scan(options, f"'{name}' has 48 x 30 pixels")
        tifffile.imwrite(name, scan.views[index])
    tifffile.imwrite("scan/radios/img_012.tif", scan.views[12])
    refuse_scan(options, "the same number")
    for name in ("img_012.tif", "img_12.tif"):
        os.remove(f"scan/radios/{name}")
    gap = "between 'img_11.tif' and 'img_13.tif'"
    refuse_scan(options, gap)
    assert gap in info("scan")["notes"][0]
    np.savetxt("angles.txt", scan.angles)
    refuse_scan("scan --angles angles.txt", gap)
    np.savetxt("angles.txt", np.delete(scan.angles, 12))
    assert gap in succeed("reconstruct scan --angles angles.txt --tilt 30 -o v.h5")


def test_names_with_decimals_are_refused_if_their_order_is_open(scan):
    for name in ("0.0", "0.25", "0.5"):
        write_series("scan", scan.views[:1], f"at_{name}.tif")
    refuse("info scan", "whether their numbers are decimals")


@pytest.mark.parametrize("name", ["p_{angle:06.2f}.tif", "p_{signed:.1f}deg.tif", "p_{wrapped:03.0f}_{index}.tif"])
def test_names_with_angles(scan, expected, name):
    scan.write_folder()
    os.mkdir("named")
    for index, view in enumerate(scan.views):
        parts = {"angle": index / 4, "signed": index / 2 - 10, "wrapped": (300 + 9 * index) % 360, "index": index}
        tifffile.imwrite("named/" + name.format(**parts), view)
    assert error(reconstruct(f"named {REFERENCES}"), expected) == 0


def test_damaged_tiffs(scan):
    options = scan.write_folder()
    name = Path("scan/radios/img_30.tif")
    sound = name.read_bytes()
    for length in (0, 6, 100, len(sound) - 1):
        name.write_bytes(sound[:length])
        refuse_scan(options, "img_30.tif")
    tifffile.imwrite("p.tif", scan.views)
    os.truncate("p.tif", os.path.getsize("p.tif") - 3000)
    refuse_scan(f"p.tif {REFERENCES}", "Cannot read 'p.tif'")
    for compression in (None, "zlib"):
        for side in (16000, 2**31):
            tifffile.imwrite("p.tif", scan.views[0], compression=compression, metadata=None)
            with tifffile.TiffFile("p.tif") as file:
                places = [file.pages[0].tags[tag].valueoffset for tag in ("ImageWidth", "ImageLength", "RowsPerStrip")]
            with open("p.tif", "r+b") as file:
                for place in places:
                    file.seek(place)
                    file.write(struct.pack("<I", side))
            refuse("info p.tif", "Cannot read 'p.tif'")
    tifffile.imwrite("p.tif", np.zeros((5, 8, 8, 3), "u1"), photometric="rgb")
    refuse("info p.tif", "in colour")


def reconstruct_row(arguments):
    """One row of a tilted scan is no true sinogram, and the search for its axis says so."""
    return reconstruct(arguments, tilt=0, warning="The views disagree")


def test_sinogram(scan):
    expected = reconstruct_row("simulated.h5 --rows 17,18")
    for name, frames in (("s", scan.views), ("f", scan.flats), ("d", scan.darks)):
        tifffile.imwrite(f"{name}.tif", frames[:, 17])
    options = "s.tif --flats f.tif --darks d.tif --angle-range 0,360"
    assert error(reconstruct_row(f"{options} --sinogram"), expected) < 1e-6
    refuse_scan("s.tif --angle-range 0,360", "--sinogram")
    refuse_scan("simulated.h5 --sinogram", "a sinogram is one image")


def test_air_columns_stand_in_for_flats(scan):
    line_integrals = scan.line_integrals()[:, 17]
    tifffile.imwrite("p.tif", line_integrals.astype("f4"))
    tifffile.imwrite("s.tif", 900 * np.exp(-line_integrals))
    expected = reconstruct_row("p.tif --sinogram --angle-range 0,360 --line-integrals")
    assert error(reconstruct_row("s.tif --sinogram --angle-range 0,360 --air-columns 0,3"), expected) < 1e-5
    refuse_scan("s.tif --sinogram --angle-range 0,360", "--air-columns")


def test_itk_formats(scan):
    window = "--rows 5,30 --view-step 3"
    expected = reconstruct(f"simulated.h5 {window}")
    scan.write_folder()
    tifffile.imwrite("p.tif", scan.views)
    names = ["p.nrrd", "p.mha", "p.nii", "q.nii.gz", "p.vtk", "p.mrc"]
    for name in names:
        succeed(f"filter median p.tif {name} --radius 0")
    header = "NDims = 3\nDimSize = {}\nElementType = MET_USHORT\nBinaryData = True\nBinaryDataByteOrderMSB = True\n"
    Path("big.mha").write_bytes(
        (header.format("48 36 40") + "ElementDataFile = LOCAL\n").encode() + scan.views.astype(">u2").tobytes()
    )
    for name in [*names, "big.mha"]:
        assert error(reconstruct(f"{name} {REFERENCES} {window}"), expected) == 0, name
        os.truncate(name, os.path.getsize(name) - 1000)
        refuse_scan(f"{name} {REFERENCES}", "cut off")
    os.rename("q.nii.gz", "p.nii.gz")
    refuse("info p.nii.gz", "from 'p.nii' beside it")
    Path("huge.mha").write_text(header.format("60000 60000 60000") + "ElementDataFile = LOCAL\nxx")
    refuse("info huge.mha", "cut off")


def test_itk_spacing_is_the_pixel_size(scan):
    header = "NRRD0004\ntype: ushort\ndimension: 3\nsizes: 48 36 40\nspacings: 0.25 0.25 1\nendian: little\n"
    Path("p.nrrd").write_bytes((header + "encoding: raw\n\n").encode() + scan.views.astype("<u2").tobytes())
    assert info("p.nrrd")["pixel_size"] == 0.25
    Path("p.nrrd").write_bytes(Path("p.nrrd").read_bytes().replace(b"endian", b'units: "um" "um" "um"\nendian'))
    assert info("p.nrrd")["pixel_size"] == 0.00025


def test_outside_tiffs_keep_their_sums(outside):
    sums = {"minisblack": 733126239, "int16": 354396, "predictor-3": 20008.28, "32f": 128, "-i": -128, "seq": 32640}
    names = list((outside / "tiff").iterdir())
    assert names
    for name in names:
        found = info(str(name))
        total = found["levels"]["views"]["mean"] * found["width"] * found["height"]
        assert total == pytest.approx(next(value for key, value in sums.items() if key in name.name), abs=0.01), name
