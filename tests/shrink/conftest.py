from tests.api.project import project  # noqa: F401
