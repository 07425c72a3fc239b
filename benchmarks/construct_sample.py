"""Runs `memeval construct` with a real local model on a few segments of a LoCoMo conversation.

    python -m benchmarks.construct_sample locomo10.json FOLDER [--sample N]

It needs `tests/environments/install ollama`. Judge the result by reading the trace in FOLDER.
"""

import argparse
import json
from contextlib import chdir
from pathlib import Path

from benchmarks.real_modes import ollama
from pytest_memeval.cli.main import main as memeval
from pytest_memeval.suites.shared.dates import parse_time

MODEL = "SmolLM2-1.7B-Instruct"


def first_conversation(path):
    """In the format of `custom`, without its questions."""
    record = json.loads(path.read_bytes())[0]
    told = record["conversation"]
    sessions = [
        {
            "time": parse_time(told[f"{key}_date_time"]).isoformat(),
            "turns": [
                {"id": t["dia_id"], "speaker": t["speaker"], "text": t["text"]} for t in turns
            ],
        }
        for key, turns in told.items()
        if isinstance(turns, list)
    ]
    return {"id": record["sample_id"], "sessions": sessions}


def main(data, folder, sample, port):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "log.json").write_text(json.dumps(first_conversation(data)))
    with ollama(folder.absolute(), port) as url, chdir(folder):
        Path("memeval.toml").write_text(
            "models.concurrency = 1\n"
            f'[labels.model]\nmodel = "{MODEL}"\nbase_url = "{url}"\n'
            "timeout = 1800\nmax_output_tokens = 400\n"
            'extra_body.response_format.type = "json_object"\n'
        )
        return memeval(
            ["construct", "log.json", "-o", "own.jsonl", "--force", f"--sample={sample}"]
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sample", type=int, default=3)
    parser.add_argument("--port", type=int, default=18465)
    raise SystemExit(main(**vars(parser.parse_args())))
