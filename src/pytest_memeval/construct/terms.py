"""The words of a text that carry its meaning, in English and in Chinese."""

import re
from functools import lru_cache

from pytest_memeval.scoring.words import flat

_HAN = "\u3400-\u9fff"
_TERM = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+")
_HAN_RUN = re.compile(rf"[{_HAN}]+")
_KANA = re.compile("[\u3040-\u30ff]")
_SMALL = """a about after all also am an and any are as at be because been before being but by call
    called can could d did do does for from get got had has have he her hers him his how i if in
    into is it its just ll m me mine my name named of on or our ours re s said say says she should
    so t than that the their them then there these they this those to too us user ve very was we
    were what when where which who whose why will with would you your
    我 你 您 他 她 它 们 的 地 得 了 着 过 是 在 有 和 与 也 都 就 很 吗 呢 吧 啊 这 那 个 叫"""
_SMALL_WORDS = frozenset(_SMALL.split())
_ENDING = re.compile(r"(?<=[a-z]{3})(ing|ed|es|e|(?<!s)s)$")
_NEGATION = re.compile(r"n't\b|\b(not|no|never|cannot|neither|nor)\b|不(?![错过久少仅但管])|没")


@lru_cache(maxsize=20_000)
def terms(text: str) -> frozenset[str]:
    """Stems of words, and single Chinese characters, which a rewording keeps."""
    words = _TERM.findall(flat(text).replace("用户", " "))
    return frozenset(_ENDING.sub("", word) for word in words if word not in _SMALL_WORDS)


def pieces(text: str) -> frozenset[str]:
    """The same with pairs of Chinese characters, since one alone is common by chance."""
    runs = _HAN_RUN.findall(flat(text))
    pairs = {run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))}
    return terms(_HAN_RUN.sub(" ", text)) | pairs


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is in `whole`."""
    return len(part & whole) / len(part) if part else 0.0


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(flat(text)))


def is_chinese(text: str) -> bool:
    han = sum(map(len, _HAN_RUN.findall(text)))
    return han > len(text) / 5 and len(_KANA.findall(text)) < han / 5
