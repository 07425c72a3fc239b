"""A stand-in for Memobase 0.0.42, whose server is in no registry.

test_memobase.py holds it to a recorded exchange with the real server. As in that recording, the
"model" makes a line of each sentence, and keeps the first in the profile's one extracted row.
"""

import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import UUID, uuid4

import numpy as np

from tests.models.server import embedding

KEY = "key-of-this-test"
_SLOT = {"topic": "basic_info", "sub_topic": "city"}
# The real server counts tokens.
_WORDS_TO_FLUSH, _MOST_WORDS = 1024, 16_384


class Failure(Exception):
    """An errno and its message, which go out inside an HTTP 200."""


class User:
    def __init__(self):
        self.blobs, self.rows, self.events = {}, {}, {}
        self.buffers = {"idle": [], "processing": [], "done": [], "failed": []}


class FakeMemobase(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.users = {}
        # The start of a path -> the Failure that it gives.
        self.failures = {}
        # As in its source, an event whose embedding failed is stored, and no search finds it.
        self.embeds = True
        self.unembedded = set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def data(self, method, path, query, body):
        for start, failure in self.failures.items():
            if path.startswith(start):
                raise failure
        match [method, *path.strip("/").split("/")]:
            case "GET", "healthcheck":
                return None
            case "POST", "users":
                if body["id"] in self.users:
                    raise Failure(500, "duplicate key")
                self.users[body["id"]] = User()
                return {"id": body["id"]}
            case "GET", "users", "context", user:
                return {"context": _context(self._user(user))}
            case "GET", "users", "profile", user:
                rows = reversed(self._user(user).rows.values())
                topic = query.get("only_topics")
                return {"profiles": [r for r in rows if topic in (None, r["attributes"]["topic"])]}
            case "POST", "users", "profile", user:
                if not {"topic", "sub_topic"} <= set(body["attributes"]):
                    raise Failure(520, "bad attributes")
                return {"id": _add(self._existing(user).rows, **body)}
            case "DELETE", "users", "profile", user, row:
                _remove(self._user(user).rows, row, f"Profile {row} not found for user {user}")
            case "GET", "users", "event", user:
                events = list(reversed(self._user(user).events.values()))
                return {"events": events[: int(query.get("topk", 10))], "gists": []}
            case "GET", "users", "event", "search", user:
                stored = self._user(user).events.values()
                events = [event for event in stored if event["id"] not in self.unembedded]
                return {"events": _nearest(events, "event_data", "event_tip", query), "gists": []}
            case "GET", "users", "event_gist", "search", user:
                gists = _gists(self._user(user))
                return {"gists": _nearest(gists, "gist_data", "content", query), "events": []}
            case "DELETE", "users", "event", user, event:
                _remove(self._user(user).events, event, f"User event {event} not found")
            case "POST", "blobs", "insert", user:
                return _insert(self._existing(user), body, query)
            case "GET", "blobs", user, blob:
                if blob not in self._user(user).blobs:
                    raise Failure(404, f"Blob with id {blob} of user {user} not found")
                return {k: v for k, v in self.users[user].blobs[blob].items() if k != "id"}
            case "POST", "users", "buffer", user, kind:
                results = _flush(self._user(user), kind, query)
                self.unembedded |= {made["event_id"] for made in results if not self.embeds}
                return results
            case "GET", "users", "buffer", "capacity", user, _:
                return {"ids": [str(uuid4()) for _ in self._user(user).buffers[query["status"]]]}
            case "GET" | "DELETE", "users", user:
                kept = self.users if method == "DELETE" else dict(self.users)
                _remove(kept, user, f"User {user} not found")
            case _:
                raise NotImplementedError(f"{method} {path} is not in the recording")

    def _user(self, user):
        return self.users.get(user) or User()

    def _existing(self, user):
        if user not in self.users:
            raise Failure(500, "no such user")
        return self.users[user]


def _add(table, **fields):
    now = datetime.now(UTC).isoformat()
    item = {"id": str(uuid4()), "created_at": now, "updated_at": now, **fields}
    table[item["id"]] = item
    return item["id"]


def _remove(table, key, message):
    if table.pop(key, None) is None:
        raise Failure(404, message)


def _insert(user, body, query):
    kind, data = body["blob_type"], body["blob_data"]
    if kind == "chat":
        if any(message["role"] not in ("user", "assistant") for message in data["messages"]):
            raise Failure(400, "bad role")
        data = {"messages": [{"alias": None, **message} for message in data["messages"]]}
    blob = _add(user.blobs, blob_type=kind, blob_data=data, fields=body.get("fields"))
    user.buffers["idle"].append(blob)
    full = kind == "chat" and len(_said(user, user.buffers["idle"]).split()) > _WORDS_TO_FLUSH
    return {"id": blob, "chat_results": _flush(user, kind, query) if full else []}


def _said(user, blobs):
    parts = []
    for data in (user.blobs[blob]["blob_data"] for blob in blobs):
        if "summary" in data:
            parts.append(f"{data['summary']}[{datetime.now(UTC):%Y/%m/%d}]")
        for message in data.get("messages", ()):
            parts.append(": ".join(filter(None, [message["alias"], message["content"]])))
    return " ".join(parts)


def _flush(user, kind, query):
    if kind not in ("chat", "summary"):
        raise Failure(400, f"Blob type {kind} not supported")
    blobs = [blob for blob in user.buffers["idle"] if user.blobs[blob]["blob_type"] == kind]
    if not blobs:
        return []
    user.buffers["idle"] = [blob for blob in user.buffers["idle"] if blob not in blobs]
    said = _said(user, blobs)
    if len(said.split()) > _MOST_WORDS:
        user.buffers["failed"] += blobs
        raise Failure(520, "too long to process")
    for blob in blobs:
        del user.blobs[blob]
    lines = re.split(r"(?<=\.) ", said)
    delta = {"content": lines[0], "attributes": _SLOT}
    old = [key for key, row in user.rows.items() if row["attributes"] == _SLOT]
    for key in old:
        user.rows[key] = user.rows.pop(key) | delta
    tip = "\n".join(f"- {line}" for line in lines)
    data = {"profile_delta": [delta], "event_tip": tip, "event_tags": None}
    result = {
        "event_id": _add(user.events, event_data=data, similarity=None),
        "add_profiles": [] if old else [_add(user.rows, **delta)],
        "update_profiles": old,
        "delete_profiles": [],
    }
    return [result] if query.get("wait_process") == "true" else []


def _gists(user):
    gists = {}
    for event in user.events.values():
        for line in event["event_data"]["event_tip"].splitlines():
            _add(gists, gist_data={"content": line})
    return gists.values()


def _nearest(items, part, field, query):
    def similarity(item):
        one, other = (np.array(embedding(t, 4096)) for t in (item[part][field], query["query"]))
        return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1))

    scored = [{**item, "similarity": similarity(item)} for item in items]
    scored.sort(key=lambda item: -item["similarity"])
    least = float(query.get("similarity_threshold", 0.2))
    return [item for item in scored if item["similarity"] >= least][: int(query.get("topk", 10))]


def _context(user):
    rows = [
        "- {topic}::{sub_topic}: ".format(**row["attributes"]) + row["content"]
        for row in user.rows.values()
    ]
    events = [gist["gist_data"]["content"] for gist in _gists(user)]
    return "\n".join(["## User Current Profile:", *rows, "", "## Past Events:", *events, "---\n"])


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "null")
        status, reply = self._reply(urlsplit(self.path), body)
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_DELETE = do_GET

    def _reply(self, url, body):
        if not url.path.startswith("/api/v1/"):
            return 404, {"detail": "Not Found"}
        path = url.path.removeprefix("/api/v1")
        if path != "/healthcheck" and self.headers["Authorization"] != f"Bearer {KEY}":
            why = "CODE 401; ERROR Invalid project id format"
            return 401, _envelope(None, 401, f"Unauthorized access to {url.path}. {why}")
        if path == "/users":
            try:
                UUID(body["id"])
            except ValueError:
                return 422, {"detail": [{"type": "uuid_parsing"}]}
        try:
            data = self.server.data(self.command, path, dict(parse_qsl(url.query)), body)
        except Failure as failure:
            return 200, _envelope(None, *failure.args)
        return 200, _envelope(data, 0, "")


def _envelope(data, errno, errmsg):
    return {"data": data, "errno": errno, "errmsg": errmsg}
