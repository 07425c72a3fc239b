from tests.api.project import project  # noqa: F401
from tests.plugin.conftest import repo  # noqa: F401
