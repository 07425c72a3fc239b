"""all-MiniLM-L6-v2 behind OpenAI's embeddings route, on loopback.

Usage, in the `minilm` environment: results_embedder.py MODEL_FOLDER PORT CACHE_FILE
Every engine embeds the same texts, so the vectors are cached.
"""

import base64
import json
import os
import sqlite3
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

# Where sentence-transformers cuts this model's input.
MOST_TOKENS = 256


class MiniLM:
    def __init__(self, folder, cache_file):
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self.tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(f"{folder}/onnx/model.onnx", options)
        self.lock = threading.Lock()
        self.cache = sqlite3.connect(cache_file, 60, isolation_level=None, check_same_thread=False)
        self.cache.executescript(
            "pragma journal_mode = wal; pragma synchronous = off;"
            "create table if not exists vectors (text text primary key, vector blob)"
        )

    def embed(self, text):
        text = text.encode("utf-8", "replace").decode()
        with self.lock:
            row = self.cache.execute("select vector from vectors where text = ?", [text]).fetchone()
        if row:
            return np.frombuffer(row[0], "<f4")
        vector = self.compute(text)
        with self.lock:
            self.cache.execute("replace into vectors values (?, ?)", [text, vector.tobytes()])
        return vector

    def compute(self, text):
        # One text at a time: with no padding, a vector cannot depend on the rest of its batch.
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).astype("<f4")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.reply(200, {})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if not self.path.endswith("/embeddings"):
            self.reply(404, {"error": {"message": "This server has no chat model."}})
            return
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        packed = body.get("encoding_format") == "base64"
        data = [
            {"index": place, "embedding": base64.b64encode(v).decode() if packed else v.tolist()}
            for place, v in enumerate(map(self.server.model.embed, texts))
        ]
        self.reply(200, {"data": data, "model": "all-MiniLM-L6-v2"})

    def reply(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


if __name__ == "__main__":
    folder, port, cache_file = sys.argv[1:]
    server = ThreadingHTTPServer(("127.0.0.1", int(port)), Handler)
    server.model = MiniLM(folder, cache_file)
    server.serve_forever()
