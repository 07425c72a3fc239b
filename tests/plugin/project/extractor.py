"""An engine that has a model rewrite each event. Its prompt differs in every run."""

import json
import os
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from uuid import uuid4

import httpx
from notebook import Notebook

RULES = "Note what matters."


class Extractor(Notebook):
    """Like many, it stores nothing if its model fails, and tells nobody."""

    def __init__(self, base_url, api_key):
        super().__init__()
        key = {"Authorization": f"Bearer {api_key}"}
        self.client = httpx.Client(base_url=base_url, headers=key, verify=False, trust_env=False)

    def ingest(self, events):
        for event in events:
            note, now = str(uuid4()), datetime.now(UTC)
            asked = {"note": note, "id": event.id, "scope": event.scope.key, "day": f"{now:%F}"}
            prompt = f"{os.environ.get('RULES', RULES)}\nIt is {now:%A %d %B %Y, %H:%M:%S}.\n"
            prompt += json.dumps({**asked, "text": event.text})
            with suppress(httpx.HTTPError):
                body = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
                reply = self.client.post("/chat/completions", json=body).raise_for_status().json()
                found = json.loads(reply["choices"][0]["message"]["content"])
                text = found.pop("text")
                if found == asked:
                    super().ingest([replace(event, text=text)])
