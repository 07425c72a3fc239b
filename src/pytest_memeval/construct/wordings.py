"""What planted facts are about, and how they are told, in each language.

Subjects and values are not those of the built-in padding, which may be added around them.
"""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Wording:
    # Each with the word whose presence in a log rules it out.
    subjects: dict[str, str]
    # A value is one entry of each, joined.
    value_parts: tuple[tuple[str, ...], ...]
    told: str
    corrected: str
    asked: str


def _split(*parts: str) -> tuple[tuple[str, ...], ...]:
    return tuple(tuple(part.split()) for part in parts)


_TRADES = """upholsterer osteopath notary glazier orthodontist bookbinder chiropractor dietitian
    acupuncturist roofer stonemason audiologist farrier goldsmith plasterer"""
_PLACES = "健身房 图书馆 游泳馆 洗衣店 羽毛球馆 陶艺坊 攀岩馆 植物园 天文馆 花店 琴行 茶馆 棋院"

WORDINGS = {
    "en": Wording(
        subjects={trade: trade[:7] for trade in _TRADES.split()},
        value_parts=_split(
            "Brav Celd Dorn Esv Grel Hald Jorv Kesm Lurn Malv Norb Pelt Rulf Sarn Torv Vesk",
            "ovic anth uzzi imer oska enby arro udal",
        ),
        told="My {subject} is {value}.",
        corrected="My {subject} has changed and is now {value}.",
        asked="Who is my {subject}?",
    ),
    # A code stays the same in an engine that translates what it keeps.
    "zh": Wording(
        subjects={f"{place}会员号": place for place in _PLACES.split()},
        value_parts=_split(*["B D F G J K M P Q R V X"] * 2, *["2 3 4 5 6 7 8 9"] * 4),
        told="我的{subject}是{value}。",
        corrected="更正一下，我的{subject}是{value}，原来的已经作废了。",
        asked="我的{subject}是多少？",
    ),
}
