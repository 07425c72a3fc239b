"""Where RHELM is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import DataSet, Published, by_name

_QUESTIONS = {
    "David_R._Ellis": "7c001afe012434d39891f17acc028ef52899c216d819544856017b66f9cbf6ed",
    "Elena_Morales": "e2bf0b78d523494663928f06a259f8c741cfe1fb5f9890bfebdb838ad98e02eb",
    "Martin_Keller": "6c4c398966a14c81a5486a54d9e5508696d0c41360e70daf6ee5e866e6889591",
}
# The same people's folders. The rest is held to the receipt of `memeval fetch`.
_FOLDERS = {
    "attachments/David_R._Ellis": (
        "d9c72510a72a8b0619554349559f856b74dd3526fcd5e718a790616403954e99"
    ),
    "attachments/Elena_Morales": (
        "1c466b4f8c9fa13c9edea31abcfc55a8fdcf9b7c5ff9090a95f1feed07189d9a"
    ),
    "attachments/Martin_Keller": (
        "36261d918f4906fc643a5d30512984acae721c63ea7fdd4ae3d5d4e54438aeed"
    ),
    "conversations/David_R._Ellis": (
        "f2123d72d548daf99fa696cacb65d4837bb00435772c0abcc5384b6e913302a3"
    ),
    "conversations/Elena_Morales": (
        "0b32a821b5a65a80a6e063d2b84756b2dbd751d92495cf6155cb366c5100276b"
    ),
    "conversations/Martin_Keller": (
        "1ada9bfeb7cc5f7db80ccb8d8e129781b2a05341a4d22ecb8c5db846b7093f68"
    ),
    "emails/David_R._Ellis": ("c4caf0773b0b96850dfdea9d0c78ae2f27016cb6752afa181a7a051f02e4a924"),
    "emails/Elena_Morales": ("7e528f249fe99c48fc5bcd76ec288111d782c9acc9bf8efb480ae9808c1b6b66"),
    "emails/Martin_Keller": ("74edc6831864b36943afff8f768ed3fff9c41849c84178d389ef38444e0b7880"),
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
                members=_FOLDERS
                | {
                    f"QA_final/low_score_qa_{persona}_all_validated.jsonl": sha256
                    for persona, sha256 in _QUESTIONS.items()
                },
            ),
        ),
    ),
)
