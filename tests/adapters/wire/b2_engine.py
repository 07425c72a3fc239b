"""A plain `b2` engine: b2_engine.py FOLDER [FAULT OP]. The fault strikes once, at the first OP.

It writes each message to FOLDER/log, and its own and a helper's process ids to FOLDER/pids.
"""

import json
import os
import re
import signal
import subprocess
import sys
import time

folder, fault, fault_op = [*sys.argv[1:], "", ""][:3]


def append(name, line):
    with open(os.path.join(folder, name), "a") as file:
        file.write(f"{line}\n")


def say(text):
    print(text, flush=True)


def stall():
    # Deaf to all but SIGKILL, and with a process of its own.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    append("pids", subprocess.Popen(["sleep", "300"]).pid)
    append("stalled", os.getpid())
    time.sleep(300)


def exit_leaving_a_helper():
    append("pids", subprocess.Popen(["sleep", "300"]).pid)
    os._exit(5)


def flood():
    for number in range(20_000):
        sys.stderr.write(f"{number} {'x' * 500}\n")


FAULTS = {
    "noise": lambda: say("Loading model..."),
    "json_log": lambda: say('{"level": 30, "msg": "ready"}'),
    "latin1": lambda: os.write(1, b"caf\xe9\n"),
    "deep": lambda: say("[" * 200_000),
    "huge": lambda: [sys.stdout.write("x" * 2**20) for _ in range(1000)],
    "blank": lambda: say(" \r\n"),
    "exit": lambda: sys.exit(f"out of \x1b[31mmemory {os.environ.get('ENGINE_API_KEY', '')}"),
    "killed": lambda: os.kill(os.getpid(), signal.SIGKILL),
    "orphan": exit_leaving_a_helper,
    "flood": flood,
    "flood_and_exit": lambda: (flood(), sys.exit(3)),
    "hang": stall,
}
REPLIES = {
    "wrong_op": {"op": "reset_ack"},
    "wrong_id": {"query_id": "other"},
    "no_evidence": {"evidence": None},
    "no_text": {"evidence": [{"rank": 1}]},
    "fails": {"ok": False, "error": {"code": "operation_failed", "message": "disk full"}},
    "rejects": {"ok": False, "error": {"code": "memory_write_rejected", "message": "blocked"}},
    "cannot": {"ok": False, "error": {"code": "unsupported_capability", "message": "not here"}},
    "bad_config": {"config_overrides_rejected": ["embedding_mode"]},
    "offers_little": {"capabilities_supported": ["reset"]},
}


class Engine:
    def hello(self, message):
        self.owner = message["owner"]
        self.file = os.path.join(message["paths"]["state_dir"], "rows")
        open(self.file, "a").close()
        return {
            "op": "hello_ack",
            "identity": {"id": "plain", "version": "3"},
            "capabilities_supported": ["reset", "query_as_of", "structured_memory_write"],
        }

    def reset(self, message):
        open(self.file, "w").close()
        return {"op": "reset_ack"}

    def ingest(self, message):
        source = f"event:{message['event_id']}"
        self.store(message, content=message["content"], source_id=source)
        return {"op": "ack", "source_id": source}

    def memory_write(self, message):
        self.store(message, **{key: message[key] for key in ("key", "value", "source_id")})
        return {"op": "memory_write_ack", "entry_id": f"entry:{message['source_id']}"}

    def store(self, message, **row):
        with open(self.file, "a") as file:
            row |= {"owner": self.owner, "created_at": message["timestamp"]}
            file.write(json.dumps(row) + "\n")

    def query(self, message):
        with open(self.file) as file:
            rows = [row for row in map(json.loads, file) if row["owner"] == self.owner]
        rows = [row for row in rows if row["created_at"] <= message["timestamp"]]
        words = re.findall(r"\w{3,}", message["query"])
        rows.sort(key=lambda row: -sum(w in row.get("content", row.get("value")) for w in words))
        return {"op": "query_result", "evidence": rows[: message["top_k"]]}

    def shutdown(self, message):
        return {"op": "shutdown_ack"}


append("pids", os.getpid())
engine = Engine()
for line in sys.stdin:
    append("log", line.strip())
    message = json.loads(line)
    strikes = message["op"] == fault_op and not os.path.exists(os.path.join(folder, "struck"))
    if strikes:
        append("struck", fault)
        FAULTS.get(fault, list)()
    reply = getattr(engine, message["op"])(message)
    say(json.dumps({"ok": True, **reply, **(REPLIES.get(fault, {}) if strikes else {})}))
