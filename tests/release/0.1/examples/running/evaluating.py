from pytest_memeval import evaluate

report = evaluate("bm25", "locomo:smoke", top_k=5, against=["none"])
for row in report.metrics:
    if row.name == "turn.recall@5" and not row.slice:
        print(row.engine, row.value, row.interval)
