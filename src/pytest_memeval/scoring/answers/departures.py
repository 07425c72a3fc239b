"""How a run's answering differs from a public benchmark's own."""

from pytest_memeval.models.settings import AnswerSettings

_PUBLIC = ("locomo", "longmemeval", "rhelm", "beam")


def answering_departures(suite: str, answer: AnswerSettings) -> list[str]:
    if suite not in _PUBLIC or answer.mode == "none":
        return []
    if answer.mode == "sut":
        return ["The engine gave its own answers, in place of the benchmark's reader."]
    departures = [] if answer.prompt else ["The reader's prompt is ours."]
    if suite == "locomo":
        departures.append(
            "The reader gets no hint on dates for category 2, no choice of two answers for "
            "category 5, and no limit of 32 tokens unless max_output_tokens sets it."
        )
    if suite == "longmemeval" and answer.order != "date":
        departures.append("The reader gets the evidence by rank, not by date (answer.order).")
    return departures
