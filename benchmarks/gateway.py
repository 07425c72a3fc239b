"""The CPU time that the gateway adds to a replayed call.

Usage, from the project's root: python -m benchmarks.gateway
Client and server share this process. The client's own share is measured against a bare socket that
sends the same reply, and is taken off.
"""

import json
import random
import socket
import statistics
import sys
import threading
import time
from datetime import UTC, datetime
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from uuid import uuid4

from pytest_memeval.models.gateway.gateway import Gateway
from pytest_memeval.models.gateway.tab import Tab
from pytest_memeval.settings.model import Settings
from tests.models.gateway.upstream import Raw, Upstream

TARGET_MS = 3
CALLS = 200
CHANCE = random.Random(0)
VECTOR = [round(CHANCE.gauss(0, 0.03), 9) for _ in range(1536)]
RULE = "Rule {}: a note of 2024-03-09 keeps each name, each number and the day that it was said.\n"


def chat(rules, **more):
    def body(number):
        system = "".join(map(RULE.format, range(rules)))
        user = f"Note {number}, {uuid4()}, at {datetime.now(UTC).isoformat()}: I keep bees. " * 2
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        return "/chat/completions", {"model": "m", "messages": messages, **more}

    return body


KINDS = {
    "chat, 500 tokens": chat(20),
    "chat, 9,000 tokens": chat(400),
    "chat, streamed in 40 chunks": chat(20, stream=True),
    "embedding, 1,536 values": lambda n: ("/embeddings", {"model": "m", "input": f"Note {n}"}),
}


def script(prompt):
    vectors = json.dumps({"data": [{"index": 0, "embedding": VECTOR}]}).encode()
    return prompt if "bees" in prompt else Raw([vectors])


def timed(url, key, make):
    """Milliseconds of CPU and of the clock for each call, and the last reply."""
    connection, cpu, clock = HTTPConnection(urlsplit(url).netloc), [], []
    for number in range(CALLS):
        path, body = make(number)
        data = json.dumps(body).encode()
        started = time.process_time(), time.perf_counter()
        connection.request("POST", f"/v1{path}", data, {"x-api-key": key})
        reply = (response := connection.getresponse()).read()
        cpu.append(1000 * (time.process_time() - started[0]))
        clock.append(1000 * (time.perf_counter() - started[1]))
        assert response.status == 200, reply
    connection.close()
    return statistics.median(cpu), statistics.median(clock), reply


def bare(reply):
    listener = socket.create_server(("127.0.0.1", 0))

    def serve():
        with listener, listener.accept()[0] as peer, peer.makefile("rb") as requests:
            while head := list(iter(lambda: requests.readline().strip(), b"")):
                requests.read(next(int(h[16:]) for h in head if h.startswith(b"Content-Length")))
                peer.sendall(
                    b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(reply), reply)
                )

    threading.Thread(target=serve, daemon=True).start()
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def replayed(make, upstream, folder):
    for replay in ("auto", "only"):
        table = {"base_url": upstream.url, "folder": folder}
        prices = {"prices": {"m": {"input": 0}}}
        gateway = Gateway.for_run(Settings(replay=replay, gateway=table, models=prices), folder)
        with gateway.in_hand(), gateway.on(Tab("case")):
            measured = timed(gateway.base_url, gateway.api_key, make)
    return measured


def main():
    worst = 0
    print(f"{'call':30}{'CPU ms':>8}{'clock ms':>10}{'bytes kept':>12}")
    with Upstream(script) as upstream:
        for name, make in KINDS.items():
            with TemporaryDirectory() as scratch:
                cpu, clock, reply = replayed(make, upstream, Path(scratch))
                size = sum(path.stat().st_size for path in Path(scratch).glob("v1/*/*")) / CALLS
            own_cpu, own_clock, _ = timed(bare(reply), "", make)
            print(f"{name:30}{cpu - own_cpu:8.2f}{clock - own_clock:10.2f}{size:12,.0f}")
            worst = max(worst, cpu - own_cpu)
    sys.exit(f"Over the target of {TARGET_MS} ms." if worst >= TARGET_MS else 0)


if __name__ == "__main__":
    main()
