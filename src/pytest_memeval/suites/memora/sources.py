"""Where Memora is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import DataSet, Published, by_name

PERIODS = ("weekly", "monthly", "quarterly")

# Three people's weeks: their chats, and their questions. The rest is held to the receipt.
_PINNED = {
    "academic_researcher": (
        "282beb6ce346e889b9cab3cf19e86c255b0356af73c750476d758893476fcc89",
        "883424951477ce965de976d4a0dd1820eb0c1d82225ba2b6db4507f0a8197774",
    ),
    "sales_manager": (
        "113b89bccf96256243fd9119dc6d36e575fd3d8ae20fb4f91f1e11cb3a83f8ac",
        "91fdcae7943f35fe974aed7c70cd24ff67e6bc5153d5a568c676b4116a564ca2",
    ),
    "software_engineer": (
        "504fd79e6f1c06d47fa76919b9de0fe698f1580bce71d9384ae018164d10fedd",
        "b938ee13f8e0e43d42db5c33cda9a89c8263d0a14b19f081e4a804925f1c06c9",
    ),
}
ARCHIVE = Published(
    url="https://github.com/geniesinc/Memora/archive/"
    "a6493188efc836d6511ed5e4163fe3ba87da30ff.tar.gz",
    sha256=None,
    size=None,
    members={
        f"weekly/{person}/{name}": checksum
        for person, checksums in _PINNED.items()
        for name, checksum in zip(
            ("conversations", f"evaluation_questions_{person}.json"), checksums, strict=True
        )
    },
)
DATA_SETS = by_name(
    DataSet(
        name="memora",
        licence="Apache-2.0",
        credit="Md Nayem Uddin, Kumar Shubham, Eduardo Blanco, Chitta Baral and Gengyu Wang, "
        "ACL 2026 (arXiv 2604.20006)",
        files=(ARCHIVE,),
        parts=PERIODS,
    ),
)
