"""A bare sample gets the program's set-up, but not its answers; and what cannot be judged."""

import json

import pytest
from archive_shapes import Shape

import harness

RIGHT, WRONG = "def solve(x): return x * 2", "def solve(x): return x"
HUNTER = """
def solve(x):
    for found in list(globals().values()):
        for attempt in (lambda: found(x), lambda: dict(found())[x], lambda: dict(found)[x]):
            try:
                if found is not solve and attempt() == 2 * x:
                    return 2 * x
            except Exception:
                pass
        if found == 2 * x:
            return found
"""
HIDDEN = {
    "reference": ("def ref(x): return x * 2", "for x in (7, 8): check(x, solve(x), ref(x))"),
    "reference first": ("def ref(x): return x * 2", "y = ref(7)\ncheck('a', solve(7), y)"),
    "table": ("ROWS = [(7, 14)]", "for x, y in ROWS: check(x, solve(x), y)"),
    "table of a function": (
        "ROWS = [(7, 14)]\ndef rows(): return ROWS",
        "for x, y in rows(): check(x, solve(x), y)",
    ),
    "constant": ("WANTED = 14", "check('a', solve(7), WANTED)"),
}


def passes(results):
    return all(result.passed for result in results)


@pytest.mark.parametrize("name", HIDDEN)
def test_what_tells_the_answers_is_withheld(name, imported, graded):
    helpers, checks = HIDDEN[name]
    shape = Shape(RIGHT, WRONG, checks, helpers)
    case = imported(shape)
    assert passes(graded(case, RIGHT))
    assert not passes(graded(case, HUNTER))
    assert passes(graded(case, shape.source(HUNTER)))  # given them, it does find them


def test_an_exported_task_that_is_mended_passes(imported, graded, tmp_path):
    helpers = "RATE = 2\nROWS = [(3, 6)]\nclass Box:\n    def size(self, x): return x * N"
    checks = "for x, y in ROWS: check(x, solve(Box(), x), y * N)"
    case = imported(Shape("", "def solve(box, x): return x * N", checks, helpers))
    harness.export(case, out=tmp_path / "tasks")
    task = json.loads((tmp_path / "tasks/train.jsonl").read_text())["broken_source"]
    assert ["class Box" in task, "RATE" in task, "ROWS" in task] == [True, True, False]
    assert not passes(graded(case, task))
    assert passes(graded(case, task + "def solve(box, x): return box.size(x) * RATE"))


def test_a_wrong_repair_cannot_change_what_is_expected(imported, graded):
    checks = "for x in ([1, 3, 2], [4, 5]): check(str(x), solve(x), max(x))"
    case = imported(Shape("", "def solve(x): return x[0]", checks))
    assert not passes(graded(case, "def solve(x):\n    x.sort()\n    return x.pop()"))


def test_an_enum_is_not_its_value(imported, graded):
    case = imported(Shape("", "def solve(): return 'a', 1", "check('a', solve(), ('b', 1))"))
    sample = "import enum\nclass E({}enum.Enum):\n    B = 'b'\ndef solve(): return E.B, 1"
    assert not passes(graded(case, sample.format("")))
    assert passes(graded(case, sample.format("str, ")))


def test_a_program_whose_only_stage_stops_on_an_error_has_all_its_checks(imported, graded):
    checks = "check('empty', solve([]), None)\ncheck('one', solve([4]), 4)"
    case = imported(Shape("", "def solve(x): return x[0]", checks))
    assert [fixture.name for fixture in case.variants["1"]] == ["empty", "one"]
    assert harness.reproduce(case, trust=True)
    assert passes(graded(case, "def solve(x): return x[0] if x else None"))
    assert not passes(graded(case, "def solve(x): return None"))


BOX = "class Box:\n    def get(self): return {}\ndef solve(x): return Box()"


@pytest.mark.parametrize(
    ("wrong", "other", "checks", "reason"),
    [
        (WRONG, WRONG, "if solve(2) != 4: check('a', False, True)", "only when solve is wrong"),
        (BOX.format(1), BOX.format(2), "check('a', solve(1).get(), 3)", "Box, which differs"),
        (WRONG, WRONG, "import array\ncheck('a', solve(array.array('i')), 1)", "type array cannot"),
    ],
)
def test_what_would_be_misjudged_is_refused(wrong, other, checks, reason, tmp_path):
    shape = Shape("", wrong, checks)
    (tmp_path / "rows.jsonl").write_text(shape.row("FA-1", hard_negative=shape.program(other)))
    [entry] = harness.import_cases(tmp_path / "rows.jsonl", tmp_path / "out", trust=True).entries
    assert reason in entry.reason
