"""Starting the engines that are servers, on loopback. benchmarks/results.py uses this too."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress

import httpx

DIMENSIONS = 384


def free_port():
    with refusing_port() as port:
        return port


@contextmanager
def refusing_port():
    """A port that is ours for now, and on which nothing listens."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@contextmanager
def running(command, log, ready, stop=signal.SIGTERM, **options):
    """Run `command` for as long as the context lasts. `ready()` tells when it has started."""
    with open(log, "wb") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            **options,
        )
    try:
        deadline = time.monotonic() + 300
        while not ready():
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}")
            time.sleep(0.2)
        yield
    finally:
        process.send_signal(stop)
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        process.kill()
        process.wait()


def answers(url):
    with suppress(httpx.HTTPError):
        return httpx.get(url, trust_env=False).is_success
    return False


@contextmanager
def postgres(programs, log):
    # PostgreSQL refuses to run as root.
    unprivileged = {"user": "nobody", "group": "nogroup", "extra_groups": []}
    user = unprivileged if os.geteuid() == 0 else {}
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="memeval-postgres-") as folder:
        if user:
            shutil.chown(folder, user["user"])
        subprocess.run(
            [programs / "initdb", "-D", folder, "-U", "postgres", "-E", "UTF8", "--no-sync"],
            check=True,
            capture_output=True,
            cwd=folder,
            env={"LC_ALL": "C.UTF-8"},
            **user,
        )
        address = ["-h", "127.0.0.1", "-p", str(port)]
        with running(
            [programs / "postgres", "-D", folder, *address, "-k", folder, "-c", "fsync=off"],
            log,
            lambda: subprocess.run([programs / "pg_isready", "-q", *address]).returncode == 0,
            stop=signal.SIGINT,
            cwd=folder,
            **user,
        ):
            yield f"postgresql://postgres@127.0.0.1:{port}/postgres"


@contextmanager
def hindsight(environment, folder, models_url, *, chat, api_key=None, variables=None):
    """Gives its URL. With no `chat`, it is given no chat model at all."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    with ExitStack() as stack:
        settings = {
            "DATABASE_URL": stack.enter_context(
                postgres(environment / "postgres/bin", folder / "postgres.log")
            ),
            "HOST": "127.0.0.1",
            "PORT": str(port),
            "LOG_LEVEL": "warning",
            "LLM_PROVIDER": "openai" if chat else "none",
            "LLM_BASE_URL": models_url,
            "LLM_API_KEY": "unused",
            "LLM_MODEL": "scripted",
            "EMBEDDINGS_PROVIDER": "openai",
            "EMBEDDINGS_OPENAI_BASE_URL": models_url,
            "EMBEDDINGS_OPENAI_API_KEY": "unused",
            "EMBEDDINGS_OPENAI_MODEL": "embedder",
            "RERANKER_PROVIDER": "rrf",
        }
        if api_key:
            extension = "hindsight_api.extensions.builtin.tenant:ApiKeyTenantExtension"
            settings |= {"TENANT_EXTENSION": extension, "TENANT_API_KEY": api_key}
        env = {f"HINDSIGHT_API_{name}": value for name, value in settings.items()}
        env |= {"HOME": str(folder), "LITELLM_LOCAL_MODEL_COST_MAP": "True", "HF_HUB_OFFLINE": "1"}
        with running(
            [environment / "bin/hindsight-api"],
            folder / "hindsight.log",
            lambda: answers(f"{url}/health"),
            cwd=folder,
            env={"PATH": os.defpath, **env, **(variables or {})},
        ):
            yield url


@contextmanager
def everos(environment, folder, models_url, variables=None):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    env = {
        f"EVEROS_{role}__{name}": value
        for role in ("LLM", "EMBEDDING")
        for name, value in {"MODEL": "scripted", "API_KEY": "x", "BASE_URL": models_url}.items()
    }
    env |= {
        "PATH": os.defpath,
        "HOME": str(folder),
        "EVEROS_EMBEDDING__DIM": str(DIMENSIONS),
        "EVEROS_MEMORIZE__MODE": "chat",
        "TIKTOKEN_CACHE_DIR": str(environment / "tiktoken/litellm/litellm_core_utils/tokenizers"),
        **(variables or {}),
    }
    program, root = environment / "bin/everos", folder / "root"
    subprocess.run([program, "init", "--root", root], check=True, capture_output=True, env=env)
    with running(
        [program, "server", "start", "--root", root, "--host", "127.0.0.1", "--port", port],
        folder / "everos.log",
        lambda: answers(f"{url}/health"),
        cwd=folder,
        env=env,
    ):
        yield url


def server_memory(environment):
    """[engines.mcp] for the official memory server."""
    program = environment / "node_modules/@modelcontextprotocol/server-memory/dist/index.js"
    return {"preset": "server-memory", "command": shlex.join(["node", str(program)])}


def mcp_memory_service(environment):
    """[engines.mcp] for that server, with its model at hand and no download."""
    return {
        "preset": "mcp-memory-service",
        "command": shlex.join([str(environment / "bin/memory"), "server"]),
        "env": {
            "HOME": str(environment / "home"),
            "MCP_MEMORY_OFFLINE": "1",
            "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
        },
    }


def prme_variables(environment):
    tables = environment / "tiktoken/litellm/litellm_core_utils/tokenizers"
    return {"TIKTOKEN_CACHE_DIR": str(tables)}
