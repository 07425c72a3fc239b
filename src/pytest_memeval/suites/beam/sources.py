"""Where BEAM is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import HUB, DataSet, Published, by_name


def _size(size_name: str, *parts: tuple[int, str]) -> DataSet:
    repository = "BEAM/resolve/3205395e897e7318c7b094ef4e6047b9b82dbb03"
    if size_name == "10M":
        repository = "BEAM-10M/resolve/9b2096193fe74e2837e4713e483351e19817773c"
    start = f"{HUB}/Mohammadta/{repository}/data/{size_name}"
    return DataSet(
        name=f"beam:{size_name.lower()}",
        usual=size_name == "100K",
        licence="CC BY-SA 4.0",
        credit="Mohammad Tavakoli, Alireza Salemi, Carrie Ye, Mohamed Abdalla, Hamed Zamani and "
        "J Ross Mitchell (arXiv 2510.27246)",
        files=tuple(
            Published(url=f"{start}-{n:05}-of-{len(parts):05}.parquet", sha256=sha256, size=size)
            for n, (size, sha256) in enumerate(parts)
        ),
    )


DATA_SETS = by_name(
    _size("100K", (5_429_768, "c0519be25907005ba873c927c50877471d550873039d96c041554d0075a78ace")),
    _size("500K", (33_956_263, "af05921c979355038e1761b7cde3d2dd713200dd3071b278de0200f6c7f30122")),
    _size("1M", (66_156_374, "41b5acbbb55a586b1305514ef9d9fb03365d9b3331b598a1c2dd7603d93ef533")),
    _size(
        "10M",
        (153_844_664, "31d96fd47ec56221d202e68792f26c00e49467dd4b36ee105c36ebd19ef78ad5"),
        (189_980_875, "a4f13fe25af51d57405ae41008689c31d1421377f3efde56a024b441deb2ee65"),
    ),
)
