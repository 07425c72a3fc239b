"""A model server on loopback that speaks OpenAI's and Anthropic's APIs, streams included.

A script is given each request's prompt, and returns the text to say, or a Raw.
"""

import base64
import json
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.models.server import embedding

KEY = "upstream-key-5f2a9c"


@dataclass
class Raw:
    pieces: list
    status: int = 200
    headers: dict = field(default_factory=dict)
    # Whether the connection drops after the pieces.
    broken: bool = False


def events(*data):
    pieces = [f"data: {d if isinstance(d, str) else json.dumps(d)}\n\n".encode() for d in data]
    return Raw(pieces, headers={"Content-Type": "text/event-stream"})


def error(status, message="Overloaded.", **headers):
    return Raw([json.dumps({"error": {"message": message}}).encode()], status, headers)


def chunk(delta, finish=None):
    choice = {"index": 0, "delta": delta, "finish_reason": finish}
    return {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}


class Upstream(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, script=lambda prompt: prompt):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        # (path, body, headers)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.requests.append((self.path, None, self.headers))
        self._send(_json({"object": "list", "data": [{"id": "m", "object": "model"}]}))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, body, self.headers))
        said = self.server.script(body.get("input") or body["messages"][-1]["content"])
        kind = _KINDS[self.path.partition("?")[0].rpartition("/")[2]]
        self._send(said if isinstance(said, Raw) else kind(body, said))

    def _send(self, raw):
        self.send_response(raw.status)
        headers = {"Content-Type": "application/json", "Transfer-Encoding": "chunked"}
        for name, value in (headers | raw.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for piece in raw.pieces:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.close_connection = raw.broken
        if not raw.broken:
            self.wfile.write(b"0\r\n\r\n")


def _json(value):
    return Raw([json.dumps(value).encode()])


def _bits(text):
    return [text[start : start + 5] for start in range(0, len(text), 5)]


def _named(*data):
    pieces = [f"event: {one['type']}\ndata: {json.dumps(one)}\n\n".encode() for one in data]
    return Raw(pieces, headers={"Content-Type": "text/event-stream; charset=utf-8"})


def _chat(body, text):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    message, deltas = {"content": text}, [{"content": bit} for bit in _bits(text)]
    if body.get("tools"):
        arguments = json.dumps({"fact": text})
        call = {"index": 0, "id": "call_1", "type": "function"}
        message = {"tool_calls": [call | {"function": {"name": "keep", "arguments": arguments}}]}
        deltas = [{"tool_calls": [call | {"function": {"name": "keep", "arguments": ""}}]}]
        deltas += [
            {"tool_calls": [{"index": 0, "function": {"arguments": bit}}]}
            for bit in _bits(arguments)
        ]
    if not body.get("stream"):
        choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}
        return _json({"id": "c", "object": "chat.completion", "choices": [choice], "usage": usage})
    counts = body.get("stream_options", {}).get("include_usage")
    last = [{**chunk({}), "choices": [], "usage": usage}] if counts else []
    return events(*map(chunk, deltas), chunk({}, "stop"), *last, "[DONE]")


def _response(body, text):
    part = {"type": "output_text", "text": text, "annotations": []}
    item = {"type": "message", "id": "m1", "role": "assistant", "content": [part]}
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    response = {"id": "r", "status": "completed", "error": None, "output": [item], "usage": usage}
    if not body.get("stream"):
        return _json(response)
    delta = {"type": "response.output_text.delta", "output_index": 0, "content_index": 0}
    deltas = [delta | {"delta": bit} for bit in _bits(text)]
    return _named(*deltas, {"type": "response.completed", "response": response})


def _message(body, text):
    message = {"id": "m1", "type": "message", "role": "assistant", "model": body["model"]}
    if not body.get("stream"):
        usage = {"input_tokens": 100, "output_tokens": 10}
        return _json(message | {"content": [{"type": "text", "text": text}], "usage": usage})
    start = message | {"content": [], "usage": {"input_tokens": 100, "output_tokens": 1}}
    delta = {"type": "content_block_delta", "index": 0}
    return _named(
        {"type": "message_start", "message": start},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        *(delta | {"delta": {"type": "text_delta", "text": bit}} for bit in _bits(text)),
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    )


def _embeddings(body, given):
    texts = given if isinstance(given, list) and not isinstance(given[0], int) else [given]
    vectors = [[x / 3 for x in embedding(str(text), 16)] for text in texts]
    if body.get("encoding_format") == "base64":
        vectors = [base64.b64encode(struct.pack("<16f", *v)).decode() for v in vectors]
    data = [{"index": n, "embedding": vector} for n, vector in enumerate(vectors)]
    return _json({"data": data, "usage": {"prompt_tokens": 7 * len(texts)}})


_KINDS = {
    "completions": _chat,
    "responses": _response,
    "messages": _message,
    "embeddings": _embeddings,
}
