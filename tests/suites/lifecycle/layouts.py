"""The same hits in other layouts and in other words, as real engines return them."""

import json
import re
from dataclasses import replace
from xml.sax.saxutils import escape

from pytest_memeval import Evidence
from pytest_memeval.play.evidence import within_budget
from pytest_memeval.play.player import PlayOptions, play
from pytest_memeval.scoring.score import score_case
from tests.suites.lifecycle.matrix import reading_once
from tests.suites.lifecycle.support import Outcome


def _marked(item):
    return f"{item.text} (no longer current)" if item.current is False else item.text


def _paragraph(items):
    texts = (" ".join(_marked(item).split()) for item in items)
    return " ".join(text if text.endswith((".", "。", "!", "?")) else f"{text}." for text in texts)


def _json(items):
    rows = [{"id": n, "memory": i.text, "is_current": i.current} for n, i in enumerate(items)]
    return json.dumps({"results": rows}, indent=2)


def _xml(items):
    states = {False: ' status="expired"', True: "", None: ""}
    facts = "".join(f"  <fact{states[i.current]}>{escape(i.text)}</fact>\n" for i in items)
    return f"<FACTS>\n{facts}</FACTS>"


LAYOUTS = {
    "bullets": lambda items: "What I remember:\n" + "\n".join(f"- {_marked(i)}" for i in items),
    "numbered": lambda items: "\n".join(f"{n}. {_marked(i)}" for n, i in enumerate(items, 1)),
    "json": _json,
    "xml": _xml,
    "paragraph": _paragraph,
}

# An extractor's way of putting what it was told: third person, other verbs, codes respelled.
_REWORDINGS = [
    (r"^(?:For the record, |Note that |Sorry, |Correction, |No, actually )", ""),
    (r"\bI(?: am|'m)\b", "the user is"),
    (r"\bI have\b", "the user has"),
    (r"\bI don't\b", "the user does not"),
    (r"\bI (now )?live in\b", r"the user \1resides in"),
    (r"\bI (now )?work (?:at|for)\b", r"the user is \1employed by"),
    (r"\bI (use|like|love|enjoy|keep|detest|take|call|go)\b", r"the user \1s"),
    (r"\b(?:I|me)\b", "the user"),
    (r"\b(?:[Mm]y|[Oo]ur)\b", "the user's"),
    (r"\bis called\b", "goes by the name"),
    (r"\b(?:is being|will be) held in\b", "takes place in"),
    (r"\bhas changed to\b", "was updated to"),
    (r"(?<= )([A-Z]{2})(\d{3})\b", r"\1-\2"),
]


def reworded(item):
    text = item.text
    for old, new in _REWORDINGS:
        text = re.sub(old, new, text)
    text = text[:1].upper() + text[1:]
    if item.current is False:
        text = f"{text.removesuffix('.')}, but this is no longer the case."
    return replace(item, text=text, current=None)


def as_block(layout, items):
    """One item, which cites and links all that its hits did."""
    if not items:
        return []
    ids = {
        name: tuple(id for item in items for id in getattr(item, name))
        for name in ("source_ids", "supersedes", "conflicts_with")
    }
    return [Evidence(LAYOUTS[layout](items), time=items[0].time, **ids)]


STYLES = {
    **{name: lambda items, name=name: as_block(name, items) for name in LAYOUTS},
    "reworded": lambda items: list(map(reworded, items)),
    "reworded bullets": lambda items: as_block("bullets", list(map(reworded, items))),
}


def restyled(recording, case, style):
    """As if the engine had given each of its replies in that style. Needs no second play."""
    budgets = {step.id: step.query.budget for step in case.steps if hasattr(step, "query")}
    replies = {}
    for id, reply in recording.replies.items():
        hits = [*reply.evidence[: len(reply.evidence) - reply.shortened], *reply.over_budget]
        items = STYLES[style](hits)
        kept, whole = within_budget(items, budgets.get(id))
        replies[id] = replace(
            reply,
            evidence=tuple(kept),
            over_budget=tuple(items[whole:]),
            shortened=len(kept) > whole,
            returned=reply.returned - len(hits) + len(items),
        )
    return replace(recording, replies=replies)


class Restyling:
    """An engine's outcomes as it is and in each style. Like replies are scored only once."""

    def __init__(self, matrix, styles=STYLES):
        self._matrix, self._styles, self._seen = matrix, styles, {}

    def outcomes(self, engine, only=lambda case: True):
        plain, styled = [], {style: [] for style in self._styles}
        for case in filter(only, self._matrix.cases):
            found = self._matrix.outcomes(engine, lambda other, case=case: other is case)
            # The matrix gives the very same scores for replies that it has seen.
            if id(found[0]) not in self._seen:
                self._seen[id(found[0])] = found, self._restyled(engine, case)
            plain += found
            for style, outcomes in self._seen[id(found[0])][1].items():
                styled[style] += outcomes
        return plain, styled

    def _restyled(self, engine, case):
        with reading_once():
            recording = play(case, engine, PlayOptions())
        scores = {
            s: score_case(case, restyled(recording, case, s), case.probes) for s in self._styles
        }
        return {
            style: [Outcome(case, probe, found[probe.ref.id]) for probe in case.probes]
            for style, found in scores.items()
        }
