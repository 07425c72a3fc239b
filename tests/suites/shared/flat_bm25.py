"""An engine that ranks as LongMemEval's `flat-bm25` baseline does."""

import numpy as np
from rank_bm25 import BM25Okapi

from pytest_memeval import Evidence


class FlatBm25:
    features = {"source_ids"}

    def reset(self):
        self.events = []

    def ingest(self, events):
        self.events += events

    def query(self, query):
        index = BM25Okapi([event.text.split(" ") for event in self.events])
        scores = index.get_scores(query.text.split(" "))
        return [
            Evidence(
                self.events[place].text, source_ids=[self.events[place].id], score=scores[place]
            )
            for place in np.argsort(scores)[::-1]
        ]
