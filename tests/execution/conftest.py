import pytest

from harness import check, reproduce


@pytest.fixture
def as_stage(project):
    """Run a source on fixtures as a confined stage, and return its observations."""

    def run(source, *fixtures, **fields):
        [result] = reproduce(project.case(list(fixtures), repaired=source, **fields)).results
        return result.observations

    return run


@pytest.fixture
def as_implementation(project):
    def run(source, *fixtures, **fields):
        case = project.case(list(fixtures), **fields)
        [result] = check(case, project.write("mine.py", source)).results
        return result.observations

    return run


@pytest.fixture(params=["as_stage", "as_implementation"])
def observe(request):
    return request.getfixturevalue(request.param)
