import pytest
from hypothesis import HealthCheck, settings
from support import Project

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def project(tmp_path, monkeypatch):
    """An empty project, which is also the current folder."""
    root = tmp_path / "project"
    (root / "cases").mkdir(parents=True)
    monkeypatch.chdir(root)
    return Project(root)
