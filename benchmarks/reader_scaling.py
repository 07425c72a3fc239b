"""Time and memory of each reader of data files, on a generated file and on one ten times as large.

    python -m benchmarks.reader_scaling

Each is measured in a process of its own: checking the file as a first run does, and then reading
every case in turn. Exits with 1 if a target is missed. Needs Linux or macOS.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.suites.loading import definition_of

SMOKE = Path(__file__).resolve().parent.parent / "suites/smoke"
# Records of about 50 kB each.
SMALL, LARGE = 60, 600
MOST_TIMES_THE_TIME = 14
MOST_MEGABYTES_MORE = 25

TEXT = "Rain fell all morning, and the bus came late. " * 11


def said(count=100):
    return [{"role": ("user", "assistant")[n % 2], "content": f"{n} {TEXT}"} for n in range(count)]


def write(path, records, start="[", end="]"):
    """A record at a time. One that is a pair is kept under a key."""
    with path.open("w", encoding="utf-8") as file:
        file.write(start)
        for place, record in enumerate(records):
            key, value = record if isinstance(record, tuple) else (None, record)
            file.write("," * bool(place and start) + (f'"{key}": ' if key else ""))
            file.write(json.dumps(value) + "\n")
        file.write(end)
    return path


def wrapped_longmemeval(folder, count):
    record = json.loads((SMOKE / "longmemeval.json").read_bytes())[0]
    record["haystack_sessions"][0] += said()
    records = (record | {"question_id": f"q{n}"} for n in range(count))
    return "longmemeval", write(folder / "a.json", records, '{"note": "", "data": [', "]}")


def keyed_locomo(folder, count):
    turns = [{"timestamp": "2024-01-01", "speaker": "A", "text": one["content"]} for one in said()]
    qa = [{"question": "?", "answer": "a", "evidence": ["D1:1"], "category": 4}]
    records = ((f"c{n}", {"conversation": turns, "question": qa}) for n in range(count))
    return "locomo", write(folder / "a.json", records, "{", "}")


def conversations(folder, count):
    record = {"messages": said(), "questions": [{"question": "?", "evidence": "s1:1"}]}
    return "custom", write(folder / "a.jsonl", [record] * count, "", "")


def _log(folder, chats):
    asked = [{"question": "?", "quote": "Brindle", "id": n} for n in range(20)]
    write(folder / "questions.json", asked)
    first = {"messages": [{"role": "user", "content": "My kayak is Brindle."}]}
    return "custom", write(folder / "a.json", (one for part in ([first], chats) for one in part))


def openai_log(folder, count):
    return _log(folder, [{"messages": said()}] * count)


def chatgpt_export(folder, count):
    mapping = {
        f"n{n}": {
            "parent": f"n{n - 1}",
            "message": {"author": {"role": one["role"]}, "content": {"parts": [one["content"]]}},
        }
        for n, one in enumerate(said())
    }
    return _log(folder, [{"mapping": mapping}] * count)


def claude_export(folder, count):
    messages = [{"sender": one["role"], "text": one["content"]} for one in said()]
    return _log(folder, [{"chat_messages": messages}] * count)


def memora(folder, count):
    source = SMOKE / "memora/weekly/gardener"
    for number in range(count):
        (person := folder / f"p{number}" / "conversations").mkdir(parents=True)
        for path in source.rglob("*.json"):
            record = json.loads(path.read_bytes())
            if "conversation" in record:
                record["conversation"] += said(7)
            (person.parent / path.relative_to(source)).write_text(json.dumps(record))
    return "memora", folder


def memoryagentbench(folder, count):
    row = json.loads((SMOKE / "memoryagentbench.json").read_bytes())[1]
    row["context"] += "".join(f"{n}. Town {n} is famous for {TEXT[:200]}\n" for n in range(50, 270))
    rows = (row | {"metadata": {"source": f"factconsolidation_mh_{n}"}} for n in range(count))
    return "memoryagentbench", write(folder / "a.json", rows)


# All of a chat log is one case, which is held whole while it is played.
LOGS = [openai_log, chatgpt_export, claude_export]
FILES = [wrapped_longmemeval, keyed_locomo, conversations, memora, memoryagentbench, *LOGS]


def megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def read(name, path):
    load = definition_of(name).load
    started = time.process_time()
    suite = load(SuiteRequest(name=name, data=Path(path)))
    checking = megabytes()
    for case in suite.cases:
        case.load()
    print(time.process_time() - started, checking, megabytes())


def measure(generate, count):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as cache:
        name, path = generate(Path(folder), count)
        size = sum(file.stat().st_size for file in Path(folder).rglob("*.json*")) / 1e6
        command = [sys.executable, "-m", "benchmarks.reader_scaling", name, path]
        printed = subprocess.check_output(command, env={**os.environ, "MEMEVAL_CACHE_DIR": cache})
    return size, *map(float, printed.split())


def main():
    missed = []
    print(f"{'':22}{'file MB':>14}{'CPU s':>14}{'checking MB':>14}{'reading MB':>14}")
    for generate in FILES:
        small, large = measure(generate, SMALL), measure(generate, LARGE)
        cells = (f"{a:7.1f}{b:7.1f}" for a, b in zip(small, large, strict=True))
        print(f"{generate.__name__:22}{''.join(cells)}", flush=True)
        peak = 2 if generate in LOGS else 3
        if large[1] > MOST_TIMES_THE_TIME * small[1]:
            missed.append(f"time of {generate.__name__}")
        if large[peak] > small[peak] + MOST_MEGABYTES_MORE:
            missed.append(f"memory of {generate.__name__}")
    print("Missed: " + "; ".join(missed) if missed else "Every target is met.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(read(*sys.argv[1:]) if sys.argv[1:] else main())
