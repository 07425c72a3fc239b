from tests.models.conftest import _imported, project, server  # noqa: F401
