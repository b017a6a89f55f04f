import pytest
from support import solve

HOSTILE = [
    "</td><h1>PASS",
    "a|b",
    "two\nlines",
    "[x](y)",
    "`tick` *star* _low_ ~~gone~~ &amp; \\| $x$",
    "</script><!--",
    "http://example.com www.example.com :smile:",
    "1. first",
    "\x1b[1m\x00\ufffe",
]


@pytest.fixture
def doubling(project):
    """A project with a case that reproduces, in two variants, and a right implementation."""

    def write(name="double", **fields):
        fixtures = {
            "small": [
                {"name": "zero", "input": 0, "expected": 0},
                {"name": "three", "input": 3, "expected": 6},
            ],
            "large": [{"name": "ten", "input": 10, "expected": 20}],
        }
        stages = {
            "failing": solve("return x * x"),
            "unsuccessful": solve("return x + 2"),
            "repaired": solve("return x * 2"),
        }
        project.case(fields.pop("fixtures", fixtures), name, **{**stages, **fields})

    write(title="Squares instead")
    project.write("implementations/rule/sum.py", solve("return x + x"))
    project.doubling = write
    return project


@pytest.fixture
def hostile(project):
    """A project whose every text looks like markup. Its implementation misses everything."""
    values = ["4071e203", "007", "7,500", "`|\\|", 7**6000]
    fixtures = [{"name": name, "input": name, "expected": name} for name in HOSTILE]
    fixtures += [{"name": f"value {n}", "input": v, "expected": v} for n, v in enumerate(values)]
    prose = dict.fromkeys(["title", "topic", "symptom", "root_cause", "scope"], HOSTILE[0])
    project.case(
        fixtures,
        contract={"id": "rule", "text": "\n\n".join(HOSTILE)},
        failing=solve("return '```</pre><h1>PASS'"),
        repaired=solve("return x"),
        **prose,
    )
    project.write("implementations/rule/a&<b>.py", solve(r"raise ValueError('\x1b[1m\x00]]>')"))
    project.names = HOSTILE
    return project
