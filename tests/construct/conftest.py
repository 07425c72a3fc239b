import pytest

from tests.construct.support import able, write_export
from tests.models.conftest import _imported, project, server  # noqa: F401


@pytest.fixture
def user(project):  # noqa: F811
    """Has an export from ChatGPT, and a model for its labels."""
    project.server.script = able
    project.settings = {"labels": {"model": project.server.table("scribe")}}
    (project.path / "vaults.jsonl").unlink()
    write_export(project.path / "conversations.json")
    return project
