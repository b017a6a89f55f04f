import json

import pytest
from support import solve


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """Where journals go when there is no --out."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def doubling(project):
    """A project whose case `double` has two variants, and which can write a samples file."""

    def samples(*rows, name="samples.jsonl"):
        rows = [{"case_id": "double", "source": row} if type(row) is str else row for row in rows]
        return project.write(name, "".join(json.dumps(row) + "\n" for row in rows).encode())

    fixtures = {
        "small": [{"name": f"of {x}", "input": x, "expected": 2 * x} for x in (2, 3)],
        "large": [{"name": f"of {x}", "input": x, "expected": 2 * x} for x in (40, 43211)],
    }
    project.case(fixtures, "double", failing=solve("return x + 2"), repaired=solve("return x * 2"))
    project.samples = samples
    return project
