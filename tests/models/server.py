"""A scripted model server on loopback that speaks OpenAI's API.

    with ModelServer(lambda request: "Oxmere") as server:
        table = server.table()          # for [answer.model] or [judge.model]

A script gets each Request and returns the reply's text, or a Reply for anything else.
"""

import json
import re
import threading
import time
import zlib
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    body: dict
    headers: dict
    time: float

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.body.get("messages", ()))

    def tag(self, name):
        """The text that the prompt holds between <name> and </name>."""
        return re.search(rf"<{name}>\n(.*?)\n</{name}>", self.prompt, re.DOTALL)[1]


@dataclass
class Reply:
    text: str | None = None
    finish: str = "stop"
    refusal: str | None = None
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Sent as it is, in place of the JSON.
    raw: bytes | None = None
    # Seconds to wait first.
    delay: float = 0
    # Input and output tokens. None leaves `usage` out.
    usage: tuple | None = (100, 10)


def in_turn(*replies):
    """A script that gives each reply once, and then the last again and again."""
    waiting = list(replies)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def embedding(text, size=64):
    """A bag of hashed words, so that texts that share words are near."""
    vector = [0.0] * size
    for word in re.findall(r"\w+", text.lower()):
        vector[zlib.crc32(word.encode()) % size] += 1
    return vector


class ModelServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script=lambda request: "OK", delay=0):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.delay = delay
        self.requests = []
        self.most_at_once = 0
        self.at_once = 0
        self.lock = threading.Lock()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def table(self, model="scripted", **more):
        return {"model": model, "base_url": self.url, "retries": 0, **more}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True

    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(self.path, body, headers, time.monotonic())
        with server.lock:
            server.requests.append(request)
            server.at_once += 1
            server.most_at_once = max(server.most_at_once, server.at_once)
            reply = server.script(request)
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        server.closing.wait(server.delay + reply.delay)
        with server.lock:
            server.at_once -= 1
        data = reply.raw if reply.raw is not None else json.dumps(_json(request, reply)).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Type": "application/json", **reply.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def _json(request, reply):
    if reply.status != 200:
        return {"error": {"message": reply.text or "scripted failure"}}
    if request.path.endswith("/embeddings"):
        texts = request.body["input"]
        return {"data": [{"index": n, "embedding": embedding(t)} for n, t in enumerate(texts)]}
    message = {"role": "assistant", "content": reply.text, "refusal": reply.refusal}
    body = {"choices": [{"index": 0, "message": message, "finish_reason": reply.finish}]}
    if reply.usage:
        body["usage"] = {"prompt_tokens": reply.usage[0], "completion_tokens": reply.usage[1]}
    return body
