import json

with open("report.json", encoding="utf-8") as file:
    report = json.load(file)
headline = report["suites"][0]["headline"]
for row in report["metrics"]:
    if row["name"] == headline and not row["slice"]:
        print(row["engine"], row["name"], row["value"], row["n"], row["interval"])
