from pathlib import Path


def pytest_memeval_suites(config):
    return {"support_desk": Path(__file__).parent / "support_desk.jsonl"}
