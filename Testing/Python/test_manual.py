"""The Python of the README, the manual and the notebook."""

import re
from pathlib import Path

import laminocl
import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


def run_page(name):
    names = {}
    exec("".join(re.findall(r"^```python\n(.*?)^```$", (ROOT / name).read_text("utf-8"), re.M | re.S)), names)
    return names


def test_the_readme():
    laminocl.simulate("scan.h5", width=64, views=90, tilt=30, center=33)
    names = run_page("README.md")
    assert names["volume"].report["center"] == pytest.approx(33, abs=0.1)
    assert names["back"].shape == names["volume"].shape


def test_the_manual():
    pytest.importorskip("torch")
    names = run_page("docs/python.md")
    expected = -2 * names["back"] / (2 * names["views"].size)
    assert np.allclose(names["x"].grad[1], expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
    assert names["volume"].report["iterations"] == 5


def test_the_notebook_ends_with_the_simulated_geometry():
    nbclient, nbformat = pytest.importorskip("nbclient"), pytest.importorskip("nbformat")
    notebook = nbformat.read(ROOT / "Examples/FlatLayers.ipynb", 4)
    check = "import tomllib; record = tomllib.loads(volume.record); print(record['tilt'], *record['rotate'])"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook)
    found = [float(word) for word in notebook.cells[-1].outputs[0].text.split()]
    assert found == pytest.approx([32, 2, -3, 0], abs=0.1)
    assert sum("image/png" in out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])) == 2
