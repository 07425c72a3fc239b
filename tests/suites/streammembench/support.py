"""Small releases, an engine that notes what it is told, and a way to run one on the other."""

import json

from pytest_memeval import Evidence
from pytest_memeval.cases.job import Job
from pytest_memeval.cases.suite import SuiteRequest
from pytest_memeval.run.runner import Runner
from pytest_memeval.settings.model import Settings
from pytest_memeval.suites import streammembench


def load(data=None, tier=None, profile="default", **options):
    request = SuiteRequest(
        name="streammembench", data=data, tier=tier, profile=profile, options=options
    )
    return streammembench.load(request)


def anchor(word):
    """An anchor about `word`. Each label carries a marker that no engine may see."""
    return {
        "evidence_id": f"LABEL_id_{word}",
        "evidence_statement": f"{word} code {word}7",
        "evidence_type": "LABEL_type",
        "subject": "LABEL_subject",
        "supporting_observations": [{"text": "LABEL_observation"}],
        "source_span": {"clip": "LABEL_clip"},
        "tasks": {
            "initial_task": {
                "user_request": f"open {word}",
                "expected_behavior": f"LABEL_first {word}7",
            },
            "followup_task": {
                "user_request": f"lend {word}",
                "expected_behavior": f"LABEL_later {word}7",
            },
        },
    }


def segment(number, lines, anchors=(), time_range=None):
    return {
        "segment_id": number,
        "time_range": time_range or f"{10 + number}:00:00 - {10 + number}:05:00",
        "stream_segment": {
            "text": "\n".join(lines),
            "observations": [{"text": line, "source": "description"} for line in lines],
        },
        "evidence_anchors": list(anchors),
    }


def write_day(folder, segments, participant="LABEL_who", day="DAY1"):
    stream = [{k: v for k, v in one.items() if k != "evidence_anchors"} for one in segments]
    items = [one for one in segments if one["evidence_anchors"]]
    for path, content in (
        (folder / "segments" / participant / f"{day}.json", {"segments": stream}),
        (folder / "evidence_tasks" / participant / f"{day}.clean.json", {"items": items}),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(content), encoding="utf-8")
    return folder


def four_anchors(folder):
    """The stream tells the codes of the shed and the gate, but not of the safe or the van."""
    return write_day(
        folder,
        [
            segment(0, ["shed code shed7", "rain"], [anchor("shed"), anchor("safe")]),
            segment(1, ["nothing happens"]),
            segment(2, ["gate code gate7"], [anchor("gate")]),
            segment(3, ["sunshine"], [anchor("van")]),
            segment(4, ["night falls"]),
        ],
    )


SHED, SAFE, GATE, VAN = "day1-seg0-1", "day1-seg0-2", "day1-seg2-1", "day1-seg3-1"


class Spy:
    """Keeps events verbatim, and returns those that hold the query's second word."""

    def __init__(self):
        self.calls = []
        self.events = []

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.calls.append(("ingest", list(events)))
        self.events += events

    def query(self, query):
        self.calls.append(("query", query))
        return [event.text for event in self.events if query.text.split()[1] in event.text]

    def log(self, *methods):
        return [
            (method, [event.text for event in what] if method == "ingest" else what.text)
            for method, what in self.calls
            if method in (methods or ("ingest", "query", "answer"))
        ]


class ExportingSpy(Spy):
    def export(self, request):
        self.calls.append(("export", request))
        return [Evidence(event.text, source_ids=[event.id]) for event in self.events]


def job_of(suite, only=None, engine="spy", run=1):
    case = suite.cases[0]
    probes = tuple(probe for probe in case.probes if only is None or probe.id in only)
    return Job(suite=suite, case=case, probes=probes, engine=engine, run=run)


def play(suite, adapter, folder, only=None, engine="spy", run=1, **settings):
    settings = {"models": {"cache": False}, **settings}
    runner = Runner(settings=Settings(**settings), folder=folder)
    return runner.run(job_of(suite, only, engine, run), adapter)


def column(played, name):
    return [result.scores[name] for result in played.results]


def outcomes(played):
    return [result.outcome for result in played.results]


def result_rows(folder):
    (path,) = folder.glob("streammembench/results/*/*.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def model_script(request):
    """A reader that repeats its prompt's codes, and a judge that looks for the right one."""
    if "<criterion>" in request.prompt:
        code = request.tag("criterion").split()[-1]
        right = code in request.tag("response")
        return json.dumps(
            {
                "type": "affirm" if right else "revise",
                "reason": "LABEL_reason",
                "feedback": "Good." if right else f"No, {code}.",
                "evidence": "LABEL_evidence",
            }
        )
    if "<reference>" in request.prompt:
        return json.dumps({"preserved": request.tag("reference") in request.tag("response")})
    words = f"{request.tag('memories')} {request.tag('question')}".replace(".", " ").split()
    return " ".join(sorted({word for word in words if word.endswith("7")})) or "No idea"
