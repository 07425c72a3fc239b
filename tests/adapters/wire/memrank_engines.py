"""Engines as memrank's users write them. Run as a script, it is a translator for memrank's BM25."""

import json
from dataclasses import asdict
from http.server import BaseHTTPRequestHandler, HTTPServer

import memrank
from memrank.systems import TFIDF


class OldStyle(memrank.MemoryAdapter):
    """From before Recall: the old base class, and a pair."""

    name = "old-style"

    def prepare(self, unit):
        self.inner = TFIDF()
        self.inner.prepare(unit)

    def ingest(self, docs):
        assert all(type(doc) is memrank.Document for doc in docs)
        self.inner.ingest(docs)

    def retrieve(self, question, limit, user, when=None):
        return self.inner.retrieve(question, limit, user, when).documents, {}

    def cleanup(self):
        self.inner.cleanup()


class Translator(BaseHTTPRequestHandler):
    engine = memrank.system("bm25")

    def do_GET(self):
        self.reply(
            contract_version="v1",
            adapter={"name": "translator", "version": "1"},
            engine={"name": "bm25-over-http", "version": "2"},
            components={"llm": None, "embedder": None},
            capabilities={"graph_snapshot": False, "context_budget": "matched"},
        )

    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        match self.path.removeprefix("/memrank/v1/"):
            case "prepare":
                self.engine.prepare(**sent)
            case "ingest":
                self.engine.ingest([memrank.Document(**row) for row in sent["documents"]])
            case "retrieve":
                found = self.engine.retrieve(**sent).documents
                return self.reply(documents=[asdict(document) for document in found], raw={})
            case "cleanup":
                self.engine.cleanup()
            case _:
                return self.reply(404, error="no such route")
        return self.reply()

    def reply(self, status=200, **body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = HTTPServer(("127.0.0.1", 0), Translator)
    print(f"http://127.0.0.1:{server.server_port}", flush=True)
    server.serve_forever()
