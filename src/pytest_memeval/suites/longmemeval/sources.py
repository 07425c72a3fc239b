"""Where LongMemEval is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import HUB, DataSet, Published, by_name


def _size(size_name: str, file: str, size: int, sha256: str) -> DataSet:
    revision = "98d7416c24c778c2fee6e6f3006e7a073259d48f"
    url = f"{HUB}/xiaowu0162/longmemeval-cleaned/resolve/{revision}/{file}"
    return DataSet(
        name=f"longmemeval:{size_name}",
        usual=size_name == "s",
        licence="MIT",
        credit="Di Wu, Hongwei Wang, Wenhao Yu, Yuwei Zhang, Kai-Wei Chang and Dong Yu, "
        "ICLR 2025 (arXiv 2410.10813)",
        files=(Published(url=url, sha256=sha256, size=size),),
    )


DATA_SETS = by_name(
    _size(
        "oracle",
        "longmemeval_oracle.json",
        15_388_478,
        "821a2034d219ab45846873dd14c14f12cfe7776e73527a483f9dac095d38620c",
    ),
    _size(
        "s",
        "longmemeval_s_cleaned.json",
        277_383_467,
        "d6f21ea9d60a0d56f34a05b609c79c88a451d2ae03597821ea3d5a9678c3a442",
    ),
    _size(
        "m",
        "longmemeval_m_cleaned.json",
        2_737_100_077,
        "9d79e5524794a2e6900a3aa9cb7d9152c5a3e8319c9a87c25494ba1eacee495f",
    ),
)
