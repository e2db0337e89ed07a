"""Tables of shifts, as people and spreadsheets save them."""

from pathlib import Path

import numpy as np
import pytest
from conftest import error, refuse_scan
from samples import Setup, balls, grains, make_volume

VIEWS = 24
SHIFTS = np.random.default_rng(1).integers(-2, 3, (VIEWS, 2))


@pytest.fixture
def shaken():
    """The arguments of a scan whose views are shifted, and the volume of the steady one."""
    setup = Setup(32, 28, np.arange(VIEWS) * 15.0, 30)
    views = setup.project(balls(*grains(4, 6, 1)))
    options = "--center 15.5 --size 16,16,4"
    expected = make_volume(f"{setup.write(views)} {options}")
    shifted = np.array([np.roll(view, shift, (1, 0)) for view, shift in zip(views, SHIFTS, strict=True)])
    return f"{setup.write(shifted)} {options}", expected


def write_table(heading, row, point="."):
    rows = [row.format(view=view, u=u, v=v).replace(".", point) for view, (u, v) in enumerate(SHIFTS)]
    Path("shifts.txt").write_bytes((heading + "\n".join(rows)).encode())
    return "--shifts shifts.txt"


def test_forms_that_give_the_same_shifts(shaken):
    scan, expected = shaken
    for form in [
        ("", "{u} {v}"),
        ("", "{u},{v}"),
        ("# du dv\n", "{u:.3f} {v:.3f}"),
        ("\ufeffdu,dv\r\n", '"{u:.1f}","{v:.1f}"\r'),
        ("Shifts of Monday\n\ndu;dv;\n", "{u:.2f};{v:.2f};", ","),
        ("view\tdv\tdu\n", "{view}\t{v:e}\t{u:+}"),
        ("row,angle (deg),dx,dy\n", "{view},{view},{u},{v}"),
        ("shiftY,shiftX\n", "{v},{u}"),
        ("# dv (px) du (px)\n", "{v} {u}"),
        ("dv;du\npx;px\n", "{v};{u}"),
    ]:
        assert error(make_volume(f"{scan} {write_table(*form)}"), expected) < 1e-3, form


def test_doubtful_tables_are_refused(shaken):
    for form, cause in [
        (("view,du\n", "{view},{u:.1f}"), "do not name both du and dv"),
        (("view,shift\n", "{view},{u:.1f}"), "do not name both du and dv"),
        (("view,du,dv\n", "{view},{u:.1f},"), "line 2 has no values under"),
        (("", "{view} {u} {v}"), "it has 3 columns"),
        (("", "{u:.2f}", ","), "decimal comma"),
        (("du (µm),dv (µm)\n", "{u},{v}"), "shifts are in pixels"),
        (("# du [mm] dv [mm]\n", "{u} {v}"), "shifts are in pixels"),
        (("du;dv\nmm;mm\n", "{u};{v}"), "shifts are in pixels"),
        (("1 nan\n", "{u} {v}"), "line 1 has a shift that is not finite"),
        (("1,n/a\n", "{u},{v}"), "line 1 has 'n/a'"),
        (("1 2\n3\n", "{u} {v}"), "line 2 has 1 values"),
        (("1 2\n", "{u} {v}"), "shifts for 25 views, but there are 24"),
        (("du dv\n", ""), "holds no numbers"),
    ]:
        refuse_scan(f"p.h5 --line-integrals {write_table(*form)}", cause)
