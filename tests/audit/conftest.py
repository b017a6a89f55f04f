import pytest
from support import solve


@pytest.fixture
def rule(project):
    """Write a case of the contract `rule`. `draw` is the body of its generator, if it has one."""

    def write(body, pairs, draw=None, name="example", compare=None, **fields):
        contract = {"id": "rule", **({"compare": compare} if compare else {})}
        if draw:
            project.write("cases/draw.py", f"def generate(rng):\n    return {draw}\n")
            contract["generator"] = "draw.py"
        fixtures = [
            pair if isinstance(pair, dict) else {"input": pair[0], "expected": pair[1]}
            for pair in pairs
        ]
        source = body if "def solve" in body else solve(body)
        return project.case(fixtures, name, contract, repaired=source, **fields)

    return write


@pytest.fixture
def adult(rule):
    """A rule whose fixtures are nowhere near its boundary."""
    return rule("return x >= 18", [(5, False), (40, True)], "[rng.randint(0, 99)]")
