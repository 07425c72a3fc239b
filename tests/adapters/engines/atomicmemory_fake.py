"""A stand-in for AtomicMemory, whose server is in no registry.

It follows the routes and fields of the makers' client, and has never been held to a real server.
Its "model" makes a memory of each sentence, and updates one that starts with the same three words.
"""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from uuid import uuid4

KEY = "key-of-this-test"


class FakeAtomicMemory(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.memories, self.conversations = {}, []
        # What every write gets instead, as (status, body).
        self.turns_writes_away = None

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, method, path, given):
        own = [m for m in self.memories.values() if m["user_id"] == given["user_id"]]
        match method, path:
            case "POST", "/ingest" | "/ingest/quick":
                return self.turns_writes_away or (200, self._ingest(own, given))
            case "POST", "/search":
                words = set(re.findall(r"\w+", given["query"].lower()))
                scored = [
                    {**m, "score": len(words & set(re.findall(r"\w+", m["content"].lower())))}
                    for m in own
                ]
                scored.sort(key=lambda memory: -memory["score"])
                return 200, {"memories": scored[: min(given["limit"], 100)]}
            case "GET", "/list":
                return 200, {"memories": own[int(given["offset"]) :][: int(given["limit"])]}
            case "POST", "/reset-source":
                gone = [m["id"] for m in own if m["source_site"] == given["source_site"]]
                self.memories = {id: m for id, m in self.memories.items() if id not in gone}
                return 200, {"success": True, "deleted_memories": len(gone), "deleted_episodes": 0}
            case "POST", "/consolidate" if given["execute"]:
                if own:
                    summary = " ".join(memory["content"] for memory in own)
                    self._add(summary, {**given, "source_site": "consolidation", "source_url": ""})
                return 200, {}
            case "DELETE", _ if path[1:] in [memory["id"] for memory in own]:
                del self.memories[path[1:]]
                return 200, {"success": True}
        return 404, {"error": "Not found"}

    def _ingest(self, own, given):
        self.conversations.append(text := given["conversation"])
        if given.get("skip_extraction"):
            return {"stored_memory_ids": [self._add(text, given)], "updated_memory_ids": []}
        stored, updated = [], []
        for sentence in re.split(r"(?<=\.) ", text.partition("\n")[2].partition(": ")[2]):
            like = [m for m in own if m["content"].split()[:3] == sentence.split()[:3]]
            if like:
                like[0]["content"] = sentence
                updated.append(like[0]["id"])
            else:
                stored.append(self._add(sentence, given))
        return {"stored_memory_ids": stored, "updated_memory_ids": updated}

    def _add(self, content, given):
        id = str(uuid4())
        kept = {key: given[key] for key in ("user_id", "source_site", "source_url")}
        self.memories[id] = {"id": id, "content": content, **kept}
        return id


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        url = urlsplit(self.path)
        status, reply = 401, {"error": "Unauthorized"}
        if self.headers["Authorization"] == f"Bearer {KEY}":
            path = url.path.removeprefix("/v1/memories")
            status, reply = self.server.reply(self.command, path, dict(parse_qsl(url.query)) | body)
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    do_POST = do_DELETE = do_GET
