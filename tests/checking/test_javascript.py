import math
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
from support import needs

from harness import HarnessError, check

pytestmark = needs("node")


def evaluate(project, fixtures):
    """Each fixture's input is the expression to return."""
    project.case(fixtures, limits={"seconds": 1})
    project.write("implementations/rule/x.mjs", "export const solve = (code) => eval(code);")
    [result] = check().results
    return result.observations


def test_nothing_is_rounded_or_dropped(project):
    values = {
        "9007199254740993n": 9007199254740993,
        "2 ** 60": 2**60,
        "[NaN, -Infinity, undefined]": [math.nan, -math.inf, None],
        "new Map([[1, 'a'], ['$k', 2n]])": {1: "a", "$k": 2},
        "({$int: '1'})": {"$int": "1"},
        "({a: undefined})": {"a": None},
        "new Set([2, 1])": {1, 2},
        "new Promise((resolve) => setTimeout(resolve, 5, 7))": 7,
        "undefined": None,
        "new Date(0)": datetime(1970, 1, 1, tzinfo=UTC),
        "(function* () { yield 1; })()": [1],
        "(async function* () { yield 1; })()": [1],
        "'\\ud800\\u2028é'": "\ud800\u2028é",
        "process.stdout.write('no newline'), 3": 3,
        """console.log('{"id": 15, "value": 0}'), 4""": 4,
        "import('node:fs').then((fs) => (fs.writeSync(1, 'raw'), 5))": 5,
    }
    seen = evaluate(project, [{"input": code, "expected": v} for code, v in values.items()])
    assert [each.fixture.name for each in seen if not each.passed] == []
    assert seen[-3].output == "no newline"


def test_what_must_not_pass(project):
    rows = [
        ("9007199254740992", {"expected": 9007199254740993}, "failed"),
        ("1", {"expected": True}, "failed"),
        ("NaN", {"expected": None}, "failed"),
        ("new WeakMap()", {"expected": {}}, "error"),
        ("() => 1", {"raises": True}, "error"),
        ("new Error('returned')", {"raises": True}, "error"),
        ("process.exit(0)", {"raises": True}, "crashed"),
        ("new Promise(() => {})", {"expected": None}, "crashed"),
        ("for (const end = Date.now() + 30000; Date.now() < end;);", {"expected": 1}, "timeout"),
        ("throw new RangeError('x')", {"raises": "TypeError"}, "failed"),
        ("throw new (class Mine extends RangeError {})('x')", {"raises": "RangeError"}, "passed"),
        ("Promise.reject(Object.create(null))", {"raises": True}, "passed"),
    ]
    seen = evaluate(project, [{"input": code, **wanted} for code, wanted, _ in rows])
    assert [each.outcome for each in seen] == [outcome for _, _, outcome in rows]
    assert "promise" in seen[7].output


def test_arguments_make_the_round_trip(project):
    values = [2**70, math.inf, {1: 2}, {3}, b"\xff", Decimal("1.10"), date(2024, 2, 29), {"$a": 1}]
    project.case([{"args": values, "kwargs": {"k": 1}, "expected": [*values, {"k": 1}]}])
    project.write("implementations/rule/x.mjs", "export default (...all) => all;")
    assert check().ok


@pytest.mark.parametrize(
    ("spec", "source"),
    [
        ("x.js", "module.exports = { two: 2, solve() { return this.two; } };"),
        ("x.cjs", "module.exports = () => 2;"),
        ("x.mjs:Pair.size", "export class Pair { static size() { return 2; } }"),
    ],
)
def test_ways_to_export(project, spec, source):
    project.case([{"args": [], "expected": 2}])
    project.write(spec.partition(":")[0], source)
    assert check(None, spec).ok


@pytest.mark.parametrize("name", ["typo", "call"])
def test_a_named_function_must_exist(project, name):
    project.case([{"args": [], "expected": 2}])
    project.write("x.mjs", "export default () => 2;")
    with pytest.raises(HarnessError, match=f"no function named {name}"):
        check(None, f"x.mjs:{name}")


@pytest.mark.parametrize("source", ["export function solve( {", "throw new Error('no config');"])
def test_a_file_that_does_not_load_misses_even_raises(project, source):
    project.case([{"input": 1, "raises": True}])
    project.write("x.mjs", source)
    [result] = check(None, "x.mjs").results
    assert not result.verdict.loaded
    assert result.misses[0].message.startswith("did not load")


def test_a_missing_node_is_named(project):
    project.case([{"args": [], "expected": 2}])
    project.write("x.mjs", "export default () => 2;")
    done = project.run("check", "-i", "x.mjs", env={"PATH": str(project.root)}, status=2)
    assert "needs `node`" in done.stderr
