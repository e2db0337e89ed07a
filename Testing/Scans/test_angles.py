from pathlib import Path

import numpy as np
import pytest
import tifffile
from conftest import error, info, reconstruct, refuse_scan, replace_dataset

ANGLES = np.arange(8) * 22.5 - 45


def table(row, heading="", end="\n", values=ANGLES):
    lines = [
        row.format(index=index, angle=angle, comma=f"{angle:g}".replace(".", ",")) for index, angle in enumerate(values)
    ]
    return heading + end.join(lines) + end


def describe(text, options=""):
    tifffile.imwrite("p.tif", np.arange(8 * 30, dtype="u2").reshape(8, 5, 6))
    Path("a.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return info(f"p.tif --angles a.csv {options}")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (table("{angle}"), ""),
        (table("{angle:.6e}", end="\r"), ""),
        (table("  {angle:+} ", "\ufeffangle\r\n\r\n", "\r\n\r\n"), ""),
        (table("{comma}"), ""),
        (table("{comma}", "Angles, exported 2024\n"), ""),
        (table('"{comma}"', "Winkel\n"), ""),
        (table("{angle}°").replace("-", "\u2212"), ""),
        (table("{angle} deg"), ""),
        (table("{angle},"), ""),
        (table("{angle}", "# made in 2027\nScan 12 of 30\n") + "# the end\n", ""),
        (table("{index},{angle},200.1", "frame,theta (deg),current\n") + ",,\n", ""),
        (table("{index},{angle},3", "frame,theta,current\n,unit,mA\n"), ""),
        (table("{index}, {angle}", "frame, rotation_angle\n"), ""),
        (table('{index},"{comma}"', "Nr,Angle\n"), ""),
        (table("{index};{comma};x", "Title\nNr;Angle [°];Note\n"), ""),
        (table("{index}\t{comma}", "Nr\tphi\n"), ""),
        (table("{index}   {angle}", "# index angle\n"), ""),
        (table("img_{index}.tif,{angle}"), ""),
        (table("img_{index}.tif {angle}"), ""),
        (table("{index},{angle}"), "--angles-column 2"),
        (table("{angle};{index}", "Motor;Angle index\n"), "--angles-column motor"),
        (table("{angle}", end=" "), ""),
        (table("{angle}", end=","), ""),
        (table("{angle}", "theta_rad\n", values=np.radians(ANGLES)), ""),
        (table("{angle}", values=np.radians(ANGLES)), "--radians"),
        (table("{angle}", values=-ANGLES), "--reverse-angles"),
    ],
)
def test_files_as_people_save_them(text, options):
    assert describe(text, options)["angles"] == {
        "count": 8,
        "first": -45,
        "last": 112.5,
        "min": -45,
        "max": 112.5,
        "step": 22.5,
    }


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (table("{index},{angle:.0f}", values=ANGLES + 55), "", "decimal comma or two columns"),
        (table("{index},{angle}"), "", "--angles-column"),
        (table("{index},{angle:03.0f}", "# scan 42\n", values=ANGLES + 55), "", "decimal comma or two columns"),
        (table("{angle}", "theta [mrad]\n"), "", "other than degrees and radians"),
        (table("{angle},{angle}", "theta_set,theta_read\n"), "", "theta_set | theta_read"),
        (table("{index},{angle}"), "--angles-column 3", "none of its columns"),
        (table("{angle}").replace("22.5\n45", "22.5\n4S"), "", "line 5 is '4S.0'"),
        (table("{angle}").replace("90.0", "nan"), "", "view 6 is nan"),
        (table("{angle}") + "135\n", "", "9 angles for 8 views"),
        (table("{angle}", values=np.radians(ANGLES)), "", "--radians"),
        (table("{angle}", values=np.linspace(0, 2 * np.pi, 8)), "", "--radians"),
        (table("{angle}", values=np.linspace(0, 360, 8)), "--radians", "in degrees and not in radians"),
        (table("{angle}").encode("utf-16"), "", "UTF-16"),
        ("angle\n", "", "no numbers"),
    ],
)
def test_doubts_are_named(text, options, cause):
    found = describe(text, options)
    assert found["angles"] is None
    assert cause in found["notes"][0]


def test_every_way_to_give_angles_gives_the_same_volume(scan, expected):
    replace_dataset("simulated.h5", "exchange/theta", np.zeros(3))
    np.savetxt("a.txt", scan.angles)
    for options in (
        "--angles a.txt",
        "--angle-range 0,360",
        "--angle-range 0,351 --endpoint",
        "--angle-range 0,-360 --reverse-angles",
        f"--angle-range 0,{2 * np.pi} --radians",
    ):
        assert error(reconstruct(f"simulated.h5 {options}"), expected) < 1e-6, options
    for options, cause in (
        ("--angle-range 0,3.1416", "--radians"),
        ("--angle-range 5,5", "two different"),
        ("--angle-range 0,360,1", "two values"),
        ("--angle-range 0,360 --angles a.txt", "only one"),
        ("--endpoint", "needs --angle-range"),
        ("--angles b.txt", "No such file"),
    ):
        refuse_scan(f"simulated.h5 {options}", cause)
    assert "wedge of 175 degrees" in info("simulated.h5 --angle-range 0,5 --degrees")["notes"][0]
