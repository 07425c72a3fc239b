"""Refusing a run that would write over what it reads."""

from pathlib import Path

from pytest_memeval.errors import InputError
from pytest_memeval.files import same_file
from pytest_memeval.report.envelope.runs import report_file
from pytest_memeval.settings.load import split_data
from pytest_memeval.settings.model import Settings


def check_outputs(settings: Settings) -> None:
    taken = [(Path(split_data(entry)[1]), "a benchmark's data") for entry in settings.data]
    taken += [(path, "a baseline") for path in settings.baselines.glob("*.ambr")]
    if settings.compare is not None:
        what = (
            "the report that this run is compared with. A run that failed would pass when repeated"
        )
        taken.append((report_file(settings.compare), what))
    for option, path in (("report", settings.report), ("markdown", settings.markdown)):
        if path is None:
            continue
        for other, what in taken:
            if same_file(path, other):
                raise InputError(
                    f"--memeval-{option}={path} would overwrite {what}. Write to another path."
                )
        taken.append((path, "the JSON report"))
