"""The plainest ways in which Chinese says that a value is over, or holds. All else is unclear."""

import re

from pytest_memeval.scoring.reading.clauses import Mention

_HAN = "\u3400-\u9fff"
_CHANGE = "改|换|变更|变成|变为|更新|更正|搬"
_OVER = "作废|失效|过期|停用"
_EARLIER = "原来|原先|原本|以前|之前|此前|先前|曾经|过去|旧"
# Words that may turn a cue around, or leave it open.
_UNSURE = re.compile("不(?!再)|没|未|非|否|仍|还|也|又|一直|可能|或|如果|打算|计划|想|将|要|吗|[?]")
_FORMER = re.compile(
    rf"(?:{_EARLIER}|不再)(?:(?!现在|目前|如今|新|{_CHANGE})[{_HAN} :]){{0,20}}§"
    rf"|§[ ,(]*(?:现已|已经|已)(?:被)?(?:{_OVER})"
    rf"|§ ?(?:已经?)?更?(?:{_CHANGE})[成为到]?了? ?¤"
)
_PLAIN = re.compile(rf"(?:用户|我)[{_HAN}]{{0,20}}[是为] ?§[ 。.]*")
_NOT_PLAIN = re.compile(rf"{_EARLIER}|{_OVER}|原|曾|前|过|时|年|历史|错|误|不")


def former_words(mention: Mention) -> str:
    """The words which say that the value is over, or ""."""
    if _UNSURE.search(mention.marked):
        return ""
    found = _FORMER.finditer(mention.marked)
    return next((one[0] for one in found if one.start() <= mention.place < one.end()), "")


def is_plainly_held(mention: Mention) -> bool:
    """Whether the sentence says only that something of the user's is the value."""
    marked = mention.marked
    is_bare = not (mention.headings or mention.fields)
    is_qualified = _UNSURE.search(marked) or _NOT_PLAIN.search(marked)
    return is_bare and bool(_PLAIN.fullmatch(marked)) and not is_qualified
