"""A small chat export, and a scripted model that labels it well."""

import json
import re

# A turn -> its statement, answer and question.
FACTS = {
    "My kayak is called Brindle.": (
        "The user's kayak is called Brindle.",
        "Brindle",
        "What is my kayak called?",
    ),
    "I buy my flour at Oxmere, by the bridge.": (
        "The user buys flour at Oxmere.",
        "Oxmere",
        "Where do I buy flour?",
    ),
    "我家的猫叫团子，今年三岁。": ("用户家的猫叫团子。", "团子", "我家的猫叫什么名字？"),
}
CHATS = [[fact, "Noted, thank you."] for fact in FACTS] + [["How far is the moon?", "Very far."]]
PASSED = dict.fromkeys(["supported", "still_true", "question_fair", "tasks_fair"], True)
FIRST_TIME = 1_717_000_000


def write_export(path, chats=CHATS):
    """A chat a day. The user and the assistant take turns."""
    records = []
    for day, texts in enumerate(chats):
        time = FIRST_TIME + day * 86_400
        mapping = {
            f"m{n}": {
                "parent": f"m{n - 1}" if n else None,
                "message": {
                    "id": f"m{n}",
                    "author": {"role": ["user", "assistant"][n % 2]},
                    "create_time": time + n,
                    "content": {"content_type": "text", "parts": [text]},
                },
            }
            for n, text in enumerate(texts)
        }
        last = f"m{len(texts) - 1}"
        records.append(
            {"id": f"c{day}", "create_time": time, "mapping": mapping, "current_node": last}
        )
    path.write_text(json.dumps(records))


def stage(request):
    marks = {"<criterion>": "review", "<reference>": "tasks"}
    return next((name for mark, name in marks.items() if mark in request.prompt), "propose")


def reply_to(request):
    if stage(request) == "review":
        return {"reason": "Sound.", **PASSED}
    if stage(request) == "tasks":
        statement = request.tag("reference")
        question = next((q for s, _, q in FACTS.values() if s == statement), "Help me.")
        return {
            "first_request": f"I am writing a note. {question}",
            "first_expected": statement,
            "followup_request": f"For a label: {question}",
            "followup_expected": statement,
        }
    turns = re.findall(r"^\[(\d+)\] [^:]+: (.*)$", request.tag("memories"), re.MULTILINE)
    keys = ("statement", "answer", "question")
    anchors = [
        {"turns": [int(number)], "type": "personal", **dict(zip(keys, fact, strict=True))}
        for number, text in turns
        if (fact := FACTS.get(json.loads(text)))
    ]
    return {"anchors": anchors}


def able(request):
    return json.dumps(reply_to(request))


def erring(at, change):
    """`able`, but at one stage of the kayak's way. A dict changes keys; all else is the reply."""

    def script(request):
        if stage(request) != at or "Brindle" not in request.prompt:
            return able(request)
        if not isinstance(change, dict):
            return change
        reply = reply_to(request)
        (reply["anchors"][0] if at == "propose" else reply).update(change)
        return json.dumps(reply)

    return script


def lines_of(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]
