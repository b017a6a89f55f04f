"""Whatever a program's shape, each verdict is the one that the program itself gives."""

import pytest
from archive_shapes import SHAPES, natively

import harness


@pytest.mark.parametrize("name", SHAPES)
def test_right_and_wrong_solutions_get_the_native_verdicts(name, imported, graded):
    shape = SHAPES[name]
    # Only a repair can show that a right answer needs `==`, where a fixture would refuse it.
    case = imported(
        shape, reference_solution=(name == "true-is-one" and shape.program(shape.right)) or None
    )
    assert (bool(case.checks), len(case.variants)) == (shape.driven, shape.variants)
    assert case.stages["failing"].source + (case.checks or case.origin["checks"]) == shape.program(
        shape.wrong
    )
    for solution, is_right in ((shape.right, True), (shape.wrong, False)):
        native = [natively(shape.program(solution, n))[0] for n in case.variants]
        wanted = [[seen["passed"] for seen in variant] for variant in native]
        assert [all(variant) for variant in wanted] == [is_right] * shape.variants
        for text in (solution, shape.source(solution)):
            assert [[o.passed for o in r.observations] for r in graded(case, text)] == wanted


def test_every_shape_reproduces_and_serves_python_implementations(project):
    project.write("rows.jsonl", "".join(shape.row(name) for name, shape in SHAPES.items()).encode())
    project.run("import", "rows.jsonl", "--out", "cases", "--trust", status=0)
    record = project.record("reproduce", "--trust", status=0)
    assert [case["status"] for case in record["cases"]] == ["no repair"] * len(SHAPES)
    for name in ("n-in-solve", "changed-in-place", "own-exception", "classes"):
        shape = SHAPES[name]
        for solution, is_right in ((shape.right, True), (shape.wrong, False)):
            file = project.write("mine.py", shape.source(solution).encode())
            assert harness.check(name, file, trust=True).ok is is_right, name
