import pytest

from pytest_memeval.scoring.reading.spellings import Mentions, mentions

SAME = {
    "walnut": ["Walnuts"],
    "peanuts": ["peanut"],
    "Tuesday": ["Tuesdays"],
    "340": ["340kg"],
    "120": ["a hundred and twenty"],
    "3.12": ["v3.12"],
    "Holt & Vane": ["Holt and Vane"],
    "Marsh and Vane": ["Marsh & Vane"],
    "Ardent Road": ["Ardent Rd."],
    "QK436": ["qk-436", "QK 436", "Q-K-4-3-6", "QK four three six", "QK436's"],
    "4471": ["4,471", "44 71", "four four seven one", "four thousand four hundred and seventy-one"],
    "twelve": ["12", "12th"],
    "1,200": ["$1200.00", "1 200"],
    "14 June 2023": ["June 14th, 2023", "2023-06-14", "14/06/2023", "the 14th of Jun. 2023"],
    "14 June": ["2023-06-14", "June 14"],
    "14:30": ["2:30 pm", "2.30 p.m."],
    "St. Mary's": ["St Marys", "st mary’s"],
    "Blue Fox": ["blue-fox", "BLUE_FOX", "BlueFox"],
}
OTHER = {
    "William": ["Williams"],
    "new": ["news"],
    "340": ["340B"],
    "3.12": ["v3.120"],
    "Ardent Road": ["Ardent St."],
    "QK436": ["QK4361", "AQK-436", "QK 463"],
    "4471": ["14,471", "44.71", "4,471,000"],
    "15": ["1.5", "1-5", "fifty"],
    "14 June 2023": ["14 June 2024", "June 2023"],
    "14:30": ["2:30 am"],
    "Oxmere": ["Ox mere", "Oxmeres"],
    "Zoë": ["Zoe"],
    "docs/v2.1/a.md": ["docs v2 1 a md"],
}


@pytest.mark.parametrize(
    ("value", "spelling"), [(v, one) for table in (SAME, OTHER) for v in table for one in table[v]]
)
def test_a_spelling(value, spelling):
    text, is_same = f"It is {spelling} now.", spelling in SAME.get(value, ())
    assert mentions(text, value) == is_same
    assert Mentions(["Other words.", text]).holding(value) == [1] * is_same
