from tests.suites.streammembench.conftest import data, folder, models, server, suite  # noqa: F401
