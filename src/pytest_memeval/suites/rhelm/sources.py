"""Where RHELM is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import DataSet, Published, by_name

_QUESTIONS = {
    "David_R._Ellis": "7c001afe012434d39891f17acc028ef52899c216d819544856017b66f9cbf6ed",
    "Elena_Morales": "e2bf0b78d523494663928f06a259f8c741cfe1fb5f9890bfebdb838ad98e02eb",
    "Martin_Keller": "6c4c398966a14c81a5486a54d9e5508696d0c41360e70daf6ee5e866e6889591",
}

DATA_SETS = by_name(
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
                    for persona, sha256 in _QUESTIONS.items()
                },
            ),
        ),
    ),
)
