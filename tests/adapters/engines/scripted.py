"""A scripted model that gives each engine the reply that it can parse.

It extracts by copying what was said. That proves an adapter's wiring, and nothing of quality.
"""

import json
import re

from tests.adapters.engines.servers import DIMENSIONS
from tests.models.server import Reply, embedding

# A message with this word yields no memory, which shows that the model was asked.
CHATTER = "chitchat"


def script(request):
    if request.path.endswith("/embeddings"):
        texts = request.body["input"]
        if not all(text.strip() for text in _listed(texts)):
            return Reply("Blank input.", status=400)
        # The extra word keeps a text with no words from being a vector of zeros.
        vectors = [embedding(f"{text} _", DIMENSIONS) for text in _listed(texts)]
        return _raw(data=[{"index": n, "embedding": v} for n, v in enumerate(vectors)])
    asked = request.prompt + json.dumps(request.body.get("response_format"))
    reply = "OK"
    for pattern, make in _RULES:
        if found := re.search(pattern, asked, re.DOTALL):
            reply = make(found)
            break
    return chat(reply)


def chat(reply):
    text = reply if isinstance(reply, str) else json.dumps(reply)
    message = {"role": "assistant", "content": text}
    return _raw(choices=[{"index": 0, "message": message, "finish_reason": "stop"}])


def _listed(texts):
    return [texts] if isinstance(texts, str) else texts


def _raw(**body):
    usage = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
    return Reply(raw=json.dumps({**body, "model": "scripted", "usage": usage}).encode())


def _kept(found):
    return [] if CHATTER in found[1] or not found[1].strip() else [found[1].strip()]


def _memos(found):
    return {"memory list": [{"key": "said", "value": text, "tags": []} for text in _kept(found)]}


def _observations(found):
    facts = re.findall(r"\[(F\d+)\] (.*?) \(", found[1])
    lasting = {"about": "the user", "kind": "lasting", "existing": [], "adds": "yes"}
    entries = [{"fact_id": label, "new": [f"Observed: {text}"], **lasting} for label, text in facts]
    return {"facts": entries, "deletes": []}


_RULES = [
    # mem0
    (
        r"\A.*## New Messages\n\w+: (.*?)\n+## Observation Date",
        lambda found: {"memory": [{"text": text} for text in _kept(found)]},
    ),
    # MemOS
    (r"\A.*\nConversation:\n\w+:(.*)\n\nYour Output:", _memos),
    # Hindsight
    (
        r"Extract facts from the following chunk.*?\nContent:\n(.*?)(?:\{\"type\": \"json|null$)",
        lambda found: {"facts": [{"what": text, "fact_type": "world"} for text in _kept(found)]},
    ),
    (r"\A.*### New facts\n(.*?)### Existing observations", _observations),
    (r"Call `done` now", lambda _: {"answer": "A scripted answer."}),
    (r"Decide your next step", lambda _: {"call": {"name": "done", "arguments": {}}}),
    (r"Call `\w+` now", lambda _: {"query": "work"}),
    # EverOS
    (r"episode boundaries", lambda _: {"reasoning": "", "boundaries": [], "should_wait": False}),
    (
        r"Conversation content:\n(.*?)\n\nCustom instructions",
        lambda found: {"title": "Said", "content": found[1], "summary": "Said"},
    ),
    (
        r'\A.*EPISODE_TEXT: "(.*?)"\n- TIME',
        lambda found: {"atomic_facts": {"time": "then", "atomic_fact": [found[1]]}},
    ),
    (r"TARGET USER", lambda _: {"explicit_info": [], "implicit_traits": [], "operations": []}),
    # A-Mem
    (r"memory evolution agent", lambda _: {"should_evolve": False}),
    (r"structured analysis", lambda _: {"keywords": [], "context": "General", "tags": []}),
    # MemoryOS
    (
        r"subtopic summaries.*Conversation content:\n(.*)null$",
        lambda found: [{"theme": "said", "keywords": [], "content": found[1]}],
    ),
    (r"knowledge extraction assistant", lambda _: "【User Private Data】\n- Likes scripted models"),
]
