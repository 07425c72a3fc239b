"""Failures that a server reports inside an HTTP 200."""

from typing import Any

# Words in an error's code, type, status or message -> the HTTP status that they stand for.
_PASSING = {
    "rate_limit": 429,
    "too_many_requests": 429,
    "resource_exhausted": 429,
    "overloaded": 503,
    "unavailable": 503,
    "timeout": 504,
    "timed_out": 504,
    "deadline_exceeded": 504,
    "server_error": 500,
    "internal": 500,
    "api_error": 500,
    "bad_gateway": 502,
    "provider_returned_error": 502,
}
# A reply that broke off for a reason of the server's own.
_BROKEN_OFF = ("error", "insufficient_system_resource", "network_error")


def error_in(reply: Any) -> Any:
    """The error that a reply's JSON holds, or None."""
    if isinstance(reply, list) and reply:
        reply = reply[0]
    if not isinstance(reply, dict):
        return None
    if reply.get("error") or reply.get("object") == "error":
        return reply.get("error") or reply
    choices = reply.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    if not isinstance(choice, dict):
        return None
    if choice.get("finish_reason") in _BROKEN_OFF and not choice.get("error"):
        return {"code": 502, "message": "The reply broke off in the middle."}
    return choice.get("error") or None


def status_of(error: Any) -> int | None:
    """The HTTP status that the server should have sent, if its error tells."""
    if not isinstance(error, dict):
        error = {"message": error}
    labels = [str(error.get(key)).lower() for key in ("code", "status", "status_code", "type")]
    for label in labels:
        if len(label) == 3 and label.isdecimal() and 400 <= int(label) < 600:
            return int(label)
    said = "|".join([*labels, str(error.get("message")).lower()]).replace(" ", "_")
    return next((code for word, code in _PASSING.items() if word in said), None)
