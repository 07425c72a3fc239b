"""A stopwatch's clock that keeps going while a test has frozen time."""

import sys
import time
from functools import partial

# freezegun replaces time.monotonic and time.perf_counter, also in modules that have imported
# them. It leaves clock_gettime alone, and cannot see into a partial.
if sys.platform == "win32":
    ticks = partial(time.perf_counter)
else:
    ticks = partial(time.clock_gettime, time.CLOCK_MONOTONIC)
