"""What earlier releases stored opens, and its record makes it again.

Each folder in Testing/Releases holds the output of one release, from its own `lamino simulate`, in /data.
"""

from pathlib import Path

import numpy as np
import pytest
from conftest import error, read_volume, succeed

STORED = sorted(path for path in (Path(__file__).parents[1] / "Releases").glob("*/*"))


@pytest.mark.parametrize("path", STORED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_record_makes_its_file_again(path):
    record = succeed(f"info --record {path}")
    Path("record.toml").write_text(record.replace('"/data/', f'"{path.parent}/'))
    command = path.stem if path.stem in ("simulate", "sweep", "project") else "reconstruct"
    succeed(f"{command} --config record.toml {'' if command == 'simulate' else '-o'} again.h5")
    if path.suffix != ".h5":
        succeed(f"filter median {path} stored.h5 --radius 0")
    stored = read_volume(str(path) if path.suffix == ".h5" else "stored.h5").astype(np.float64)
    assert error(read_volume("again.h5"), stored) < 1e-4
