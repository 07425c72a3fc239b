"""Where MemoryAgentBench is published, what it must hash to, and who is to be credited."""

from pytest_memeval.suites.shared.sources import HUB, DataSet, Published, by_name

FILE = Published(
    url=f"{HUB}/ai-hyz/MemoryAgentBench/resolve/7ea066982b140a19337e17e60d45d4076e042faf"
    "/data/Conflict_Resolution-00000-of-00001.parquet",
    sha256="24d5c3f09ce0ce15625cb9f8a98f44f0d864ca6c94d7b4ad04eb697ca3a5ff45",
    size=1_491_588,
)
DATA_SETS = by_name(
    DataSet(
        name="memoryagentbench",
        licence="MIT, that of its code. Check its data card before you pass the data on",
        credit="Yuanzhe Hu, Yu Wang and Julian McAuley, ICLR 2026",
        files=(FILE,),
        parts=("6k", "32k", "64k", "262k"),
    ),
)
