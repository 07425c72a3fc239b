"""Past a few values, texts are searched through an index. That finds what reading each would."""

import random

from pytest_memeval.scoring.reading.spellings import Mentions, mentions
from pytest_memeval.scoring.words import Texts, holds

WORDS = [
    *(
        "Oxmere",
        "oxmere's",
        "Ox",
        "Zoë",
        "ＯＸ",
        "東京",
        "東京Ox",
        "QK436",
        "QK-436",
        "qk 436",
        "Q7",
    ),
    *(
        "42",
        "forty-two",
        "4,200",
        "4200",
        "3 May 2024",
        "2024-05-03",
        "3pm",
        "15:00",
        "a.b",
        "-",
        "\n",
    ),
]


def test_the_index_changes_no_answer():
    draw = random.Random(0)
    texts = [" ".join(draw.choices(WORDS, k=4)) for _ in range(40)]
    values = [" ".join(draw.choices(WORDS, k=2)) for _ in range(130)] + WORDS
    exact, respelled = Texts(texts), Mentions(texts)
    for value in values:
        assert exact.holding(value) == [n for n, text in enumerate(texts) if holds(text, value)]
        assert respelled.holding(value) == [n for n, t in enumerate(texts) if mentions(t, value)]
