"""A small MCP memory server on stdio, with no SDK, so that it starts at once and can misbehave.

It keeps its notes in the file that its argument names. A text that starts with "!" is an order.
"""

import json
import os
import sys
import time
from pathlib import Path

TOOLS = {
    "save": ["text", "user", "ref", "at", "who", "replaces"],
    "find": ["query", "user", "limit", "before"],
    "find_prose": ["query", "user"],
    "list": ["user", "offset", "cursor"],
    "delete": ["id", "user"],
    "delete_user": ["user"],
    "tidy": ["user"],
}


def call(notes, tool, a):
    own = [note for note in notes if note.get("user") == a.get("user") or "user" not in a]
    order = a.get("text") or a.get("query") or ""
    if order == "!die":
        sys.exit(f"Out of memory, with {os.environ.get('NOTES_KEY')}")
    if order == "!hang":
        time.sleep(60)
    if order.startswith("!fail "):
        raise ValueError(order[6:])
    if order.startswith("!say "):
        return order[5:]
    words = set(order.lower().rstrip("?").split())
    hits = [n for n in own if words & set(n["text"].lower().rstrip(".").split())]
    hits = [n for n in hits if "before" not in a or n["at"] <= a["before"]]
    match tool:
        case "save":
            notes.append({**a, "id": max((n["id"] for n in notes), default=0) + 1})
            return {"note": notes[-1]}
        case "find":
            return {"notes": hits[: a.get("limit")]}
        case "find_prose":
            lines = "".join(f"\n#{n['id']} {n['text']}" for n in hits)
            return f"For <{order}>:{lines}" if hits else f"Nothing for <{order}>."
        case "list":
            start = a.get("offset", a.get("cursor", 0))
            more = {"next": start + 2} if own[start + 2 :] else {}
            return {"notes": own[start : start + 2], **more}
        case "delete" | "delete_user":
            if any(note["text"] == "Stuck." for note in own):
                raise ValueError("The disk is read-only.")
            notes[:] = [n for n in notes if n not in own or n["id"] != a.get("id", n["id"])]
        case "tidy":
            for note in own:
                note["text"] = note["text"].upper()
    return "Done."


def result(method, params, path):
    if method == "initialize":
        info = {"name": "notes", "version": "1.2"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {},
            "serverInfo": info,
        }
    if method == "tools/list":
        # One tool to a page.
        place = int(params.get("cursor", 0))
        name, takes = list(TOOLS.items())[place]
        schema = {"type": "object", "properties": {key: {} for key in takes}}
        schema["required"] = [key for key in takes if key in ("text", "query", "id")]
        more = {"nextCursor": str(place + 1)} if place + 1 < len(TOOLS) else {}
        return {"tools": [{"name": name, "inputSchema": schema}], **more}
    notes = json.loads(path.read_text()) if path.exists() else []
    try:
        reply, failed = call(notes, params["name"], params.get("arguments") or {}), False
    except ValueError as error:
        reply, failed = str(error), True
    if notes or path.exists():
        path.write_text(json.dumps(notes))
    text = reply if isinstance(reply, str) else json.dumps(reply)
    return {"content": [{"type": "text", "text": text}], "isError": failed}


if __name__ == "__main__":
    for message in map(json.loads, sys.stdin):
        if "id" in message:
            reply = result(message["method"], message.get("params") or {}, Path(sys.argv[1]))
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": reply}), flush=True)
