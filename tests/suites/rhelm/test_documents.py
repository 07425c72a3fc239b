"""Sections of RHELM's attachments."""

import pytest

from pytest_memeval.suites.rhelm.documents import (
    find_section,
    html_to_markdown,
    split_sections,
)

NOTES = """# Workshop
## 1. Price list
Cloth costs 85.
### Leather
Ask first.
## Opening hours
```
## not a heading
```
## Holiday hours
Ask first. Closed in August.
"""


def test_a_section_starts_at_a_heading_of_level_1_or_2_outside_code():
    assert [section.headings for section in split_sections(NOTES)] == [
        ["Workshop", "1. Price list", "Leather"],
        ["Opening hours"],
        ["Holiday hours"],
    ]


@pytest.mark.parametrize(
    ("label", "place"),
    [
        ("price list", 0),
        ("Header: Leather", 0),
        ("Holiday", 2),
        ("Closed in August", 2),
        ("hours", None),
        ("Ask first", None),
        ("85", None),
        ("", None),
    ],
)
def test_a_label_finds_one_section_or_none(label, place):
    assert find_section(split_sections(NOTES), label) == place


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<style>p {}</style><h2>A &amp;\nB</h2><ul><li>one<li>two</ul>", "## A & B\n- one\n- two"),
        ("<table><tr><th>a<td>1</table><script>x</script>", "| a | 1"),
        ("<p>a<![x[ b ]]>c<![.></p>", "ac"),
        ("<p>if a <b then", "if a <b then"),
    ],
)
def test_html_becomes_the_text_that_a_browser_shows(html, text):
    assert html_to_markdown(html) == text
