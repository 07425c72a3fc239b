"""The published data sets: where each is, what it must hash to, and who is to be credited."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_memeval.files import cache_folder


@dataclass(frozen=True, kw_only=True)
class Published:
    """One file at a pinned revision."""

    url: str
    # None for an archive made on request, whose bytes may change while its content does not.
    sha256: str | None
    size: int | None
    # For such an archive, which unpacks to its `data` folder: path in there -> sha256.
    members: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What it is called in the cache."""
        return "data" if self.members else self.url.rpartition("/")[2]


@dataclass(frozen=True, kw_only=True)
class DataSet:
    # As `memeval fetch` and `--memeval-suite` spell it.
    name: str
    licence: str
    credit: str
    files: tuple[Published, ...]

    @property
    def folder(self) -> Path:
        return cache_folder() / "data" / self.name.replace(":", "-")

    def fetched(self) -> Path | None:
        """Its folder, if `memeval fetch` has finished."""
        return self.folder if all((self.folder / f.name).exists() for f in self.files) else None


_GITHUB = "https://raw.githubusercontent.com"
_HUB = "https://huggingface.co/datasets"


def _longmemeval(size_name: str, file: str, size: int, sha256: str) -> DataSet:
    revision = "98d7416c24c778c2fee6e6f3006e7a073259d48f"
    url = f"{_HUB}/xiaowu0162/longmemeval-cleaned/resolve/{revision}/{file}"
    return DataSet(
        name=f"longmemeval:{size_name}",
        licence="MIT",
        credit="Di Wu, Hongwei Wang, Wenhao Yu, Yuwei Zhang, Kai-Wei Chang and Dong Yu, "
        "ICLR 2025 (arXiv 2410.10813)",
        files=(Published(url=url, sha256=sha256, size=size),),
    )


def _beam(size_name: str, *parts: tuple[int, str]) -> DataSet:
    repository = "BEAM/resolve/3205395e897e7318c7b094ef4e6047b9b82dbb03"
    if size_name == "10M":
        repository = "BEAM-10M/resolve/9b2096193fe74e2837e4713e483351e19817773c"
    start = f"{_HUB}/Mohammadta/{repository}/data/{size_name}"
    return DataSet(
        name=f"beam:{size_name.lower()}",
        licence="CC BY-SA 4.0",
        credit="Mohammad Tavakoli, Alireza Salemi, Carrie Ye, Mohamed Abdalla, Hamed Zamani and "
        "J Ross Mitchell (arXiv 2510.27246)",
        files=tuple(
            Published(url=f"{start}-{n:05}-of-{len(parts):05}.parquet", sha256=sha256, size=size)
            for n, (size, sha256) in enumerate(parts)
        ),
    )


_RHELM_QUESTIONS = {
    "David_R._Ellis": "7c001afe012434d39891f17acc028ef52899c216d819544856017b66f9cbf6ed",
    "Elena_Morales": "e2bf0b78d523494663928f06a259f8c741cfe1fb5f9890bfebdb838ad98e02eb",
    "Martin_Keller": "6c4c398966a14c81a5486a54d9e5508696d0c41360e70daf6ee5e866e6889591",
}

_ALL = (
    DataSet(
        name="locomo",
        licence="CC BY-NC 4.0 (no commercial use)",
        credit="Adyasha Maharana, Dong-Ho Lee, Sergey Tulyakov, Mohit Bansal, Francesco Barbieri "
        "and Yuwei Fang, ACL 2024 (arXiv 2402.17753)",
        files=(
            Published(
                url=f"{_GITHUB}/snap-research/locomo/3eb6f2c585f5e1699204e3c3bdf7adc5c28cb376"
                "/data/locomo10.json",
                sha256="79fa87e90f04081343b8c8debecb80a9a6842b76a7aa537dc9fdf651ea698ff4",
                size=2_805_274,
            ),
        ),
    ),
    DataSet(
        name="locomo-audit",
        licence="CC BY-NC 4.0 (no commercial use)",
        credit="dial481 (github.com/dial481/locomo-audit)",
        files=(
            Published(
                url=f"{_GITHUB}/dial481/locomo-audit/9493fb4b4af4256ed17a18e8fd0b3cfdeec29539"
                "/errors.json",
                sha256="f298ef46263fada20688a1d672be37d4f488c6da3b19343eea55ae5c1b5fe55e",
                size=150_552,
            ),
        ),
    ),
    _longmemeval(
        "oracle",
        "longmemeval_oracle.json",
        15_388_478,
        "821a2034d219ab45846873dd14c14f12cfe7776e73527a483f9dac095d38620c",
    ),
    _longmemeval(
        "s",
        "longmemeval_s_cleaned.json",
        277_383_467,
        "d6f21ea9d60a0d56f34a05b609c79c88a451d2ae03597821ea3d5a9678c3a442",
    ),
    _longmemeval(
        "m",
        "longmemeval_m_cleaned.json",
        2_737_100_077,
        "9d79e5524794a2e6900a3aa9cb7d9152c5a3e8319c9a87c25494ba1eacee495f",
    ),
    DataSet(
        name="rhelm",
        licence="CC BY 4.0",
        credit="Microsoft and the authors of RHELM (arXiv 2605.31086)",
        files=(
            Published(
                url="https://github.com/microsoft/RHELM/archive/"
                "ca896ec95aec8a64aa438a946a8a1febae7e2ea6.tar.gz",
                sha256=None,
                size=None,
                members={
                    f"QA_final/low_score_qa_{persona}_all_validated.jsonl": sha256
                    for persona, sha256 in _RHELM_QUESTIONS.items()
                },
            ),
        ),
    ),
    _beam("100K", (5_429_768, "c0519be25907005ba873c927c50877471d550873039d96c041554d0075a78ace")),
    _beam("500K", (33_956_263, "af05921c979355038e1761b7cde3d2dd713200dd3071b278de0200f6c7f30122")),
    _beam("1M", (66_156_374, "41b5acbbb55a586b1305514ef9d9fb03365d9b3331b598a1c2dd7603d93ef533")),
    _beam(
        "10M",
        (153_844_664, "31d96fd47ec56221d202e68792f26c00e49467dd4b36ee105c36ebd19ef78ad5"),
        (189_980_875, "a4f13fe25af51d57405ae41008689c31d1421377f3efde56a024b441deb2ee65"),
    ),
)

DATA_SETS = {data_set.name: data_set for data_set in _ALL}
# What a bare name means, for the benchmarks that come in several sizes.
USUAL_SIZES = {"longmemeval": "longmemeval:s", "beam": "beam:100k"}


def identify(checksums: Iterable[str]) -> str | None:
    """The names of the data sets that consist of exactly these files."""
    found = set(checksums)
    whole = [known for known in _ALL if all(file.sha256 in found for file in known.files)]
    if found != {file.sha256 for known in whole for file in known.files}:
        return None
    return ", ".join(known.name for known in whole)
