"""How long a page of 20,000 probes takes to open, and to answer each kind of filter.

    python -m benchmarks.page_filtering

The probes are those of a real run of `lifecycle`, copied under other names. A filter's time runs
from the control's event until the list is laid out. Exits with 1 if a median misses the target.
"""

import statistics
import sys
import tempfile
import time
from itertools import count, islice
from pathlib import Path

from pytest_memeval import evaluate
from pytest_memeval.report.render.page.document import render_page
from tests.report.render.page import browsers
from tests.report.runs import report_of

PROBES = 20_000
MOST_MILLISECONDS = 200
REPEATS = 7
# The control, the value to give it, and the value that switches it off.
FILTERS = [
    ("#search", "e", ""),
    ("#search", "stale value", ""),
    ("#search", "no such words", ""),
    ("[name=axis]", "correction", "*"),
    ("[name=outcome]", "failed", "*"),
]
TIMED = """
const [selector, value] = arguments;
const control = document.querySelector(selector);
const start = performance.now();
control.value = value;
control.dispatchEvent(new Event(control.name ? "change" : "input", { bubbles: true }));
document.body.getBoundingClientRect();
return [performance.now() - start, document.getElementById("found").textContent];
"""


def large_report():
    real = evaluate("bm25").probes
    copies = (
        probe.model_copy(update={"id": f"{probe.id}-{copy}", "case": f"{probe.case}-{copy}"})
        for copy in count()
        for probe in real
    )
    return report_of(list(islice(copies, PROBES)))


def medians(browser, page):
    start = time.perf_counter()
    browser.get(page.as_uri())
    print(f"{browser.name} opens it in {time.perf_counter() - start:.1f} s")
    for selector, value, off in FILTERS:
        times = []
        for _ in range(REPEATS):
            milliseconds, found = browser.execute_script(TIMED, selector, value)
            times.append(milliseconds)
            browser.execute_script(TIMED, selector, off)
        median = statistics.median(times)
        print(f"  {value:14} median {median:4.0f} ms, most {max(times):4.0f} ms  {found}")
        yield median


def main():
    worst = []
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder) / "page.html"
        report, start = large_report(), time.process_time()
        page.write_text(render_page({"large": report}), encoding="utf-8")
        seconds, size = time.process_time() - start, page.stat().st_size / 1e6
        print(f"{PROBES:,} probes: {size:.1f} MB, drawn in {seconds:.1f} s of CPU")
        for launch in (browsers.chromium, browsers.firefox):
            try:
                with launch(tempfile.mkdtemp(dir=folder)) as browser:
                    worst.append(max(medians(browser, page)))
            except browsers.Missing as missing:
                print(missing)
    return 0 if worst and max(worst) < MOST_MILLISECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
