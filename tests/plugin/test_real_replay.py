"""What a real model once answered, replayed with no server.

SmolLM2-1.7B-Instruct and all-MiniLM-L6-v2 wrote these recordings. After a change to the prompt
or to these cases, run `make real-modes`, and copy `rag_extracted/recordings/v1` over them.
"""

import shutil

from benchmarks.real_modes import settings_of
from tests.adapters.engines.servers import refusing_port
from tests.paths import FORMATS
from tests.plugin.repo import flat


def test_an_engine_with_extraction_replays_a_real_model(repo):
    shutil.copytree(FORMATS / "recordings", repo.path / "recordings")
    cases = [f"memeval::lifecycle::{name}.agentic" for name in ("plain-fact", "new-employer")]
    with refusing_port() as port:
        nowhere = f"http://127.0.0.1:{port}/v1"
        repo.write("memeval.toml", "\n".join(settings_of("rag_extracted", nowhere, nowhere)))
        result = repo.run(*cases, "--memeval-sut=rag_extracted", "--memeval-replay=only")
    assert repo.outcomes() == {
        "lifecycle::plain-fact.agentic::kept": "passed",
        "lifecycle::new-employer.agentic::new-ranks-first": "passed",
        "lifecycle::new-employer.agentic::old-not-current": "failed",
    }
    assert "you are at Bliximark on March 6th, 2023." in flat(result)
    bill = repo.report()["engine_bill"][0]
    assert (bill["calls"], bill["replayed"]) == (60, 60)
