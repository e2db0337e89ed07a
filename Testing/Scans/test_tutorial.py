"""The commands of docs/tutorial.md."""

import re
import subprocess
import tomllib
from pathlib import Path

import pytest
from conftest import succeed

TUTORIAL = Path(__file__).resolve().parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_ends_with_the_simulated_geometry():
    script = "".join(re.findall(r"^```sh\n(.*?)^```$", TUTORIAL.read_text("utf-8"), re.MULTILINE | re.DOTALL))
    result = subprocess.run(
        ["bash", "-e", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=500
    )
    assert result.returncode == 0, result.stderr
    assert re.fullmatch("lamino: warning: The views jump about .*\n", result.stderr)

    truth = tomllib.loads(succeed("info --record scan.h5"))
    for volume in ("volume.h5", "layer.tif"):
        record = tomllib.loads(succeed(f"info --record {volume}"))
        for key, tolerance in (("center", 0.1), ("tilt", 0.1), ("roll", 0.05)):
            assert record[key] == pytest.approx(truth[key], abs=tolerance)

    record = tomllib.loads(succeed("info --record traces.tif"))
    assert [record["tilt"], record["roll"], *record["rotate"]] == pytest.approx([32, 0.8, 2, -3, 0], abs=0.05)
