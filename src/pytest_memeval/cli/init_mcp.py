"""`memeval init --mcp`: lists a server's tools and drafts the mapping. It calls none of them."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pytest_memeval.adapters.engines.packages import import_for
from pytest_memeval.adapters.mcp.connection import Connection
from pytest_memeval.adapters.mcp.draft import described, draft
from pytest_memeval.adapters.mcp.opening import reaching
from pytest_memeval.adapters.mcp.settings import read_address
from pytest_memeval.errors import InputError
from pytest_memeval.redact import redact
from pytest_memeval.settings.load import load_settings, project_root
from pytest_memeval.text import one_line, plural


def drafted(server: str) -> str:
    """[engines.mcp] for a command or a URL; with neither, for the server in the settings."""
    import_for("mcp", "mcp")
    if server:
        table = {"url" if server.startswith(("http://", "https://")) else "command": server}
    elif not (table := load_settings(project_root(Path.cwd()), {}, ["mcp"]).engines.get("mcp", {})):
        raise InputError(
            'Give the server\'s command or URL, as in --mcp "node server.js". One that needs '
            "`env` or `api_key` goes under [engines.mcp] in memeval.toml first."
        )
    address = read_address(table)
    with (
        TemporaryDirectory(prefix="memeval-", ignore_cleanup_errors=True) as store,
        reaching(address),
        closing(Connection(address, Path(store), Path.cwd())) as connection,
    ):
        name, tools = connection.server.get("name", "The server"), connection.tools
    print(f"{one_line(name, 60)} has {plural(len(tools), 'tool')}:")
    for tool in tools.values():
        print(f"  {described(tool)}")
    print()
    # Settings get committed, so a secret in the command is for the user to replace with ${VAR}.
    return draft({key: redact(table[key]) for key in ("command", "url") if key in table}, tools)
