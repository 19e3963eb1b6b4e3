"""What of a user's paths, addresses and errors a published page may show."""

import re

_ADDRESS = re.compile(r"""\b[a-z][a-z0-9+.-]*://[^\s"']+""", re.IGNORECASE)
_START = r"(?:[A-Za-z]:[\\/]|\\\\|~\w*[\\/]|\.\.[\\/]|/(?=[^\s/]))"
# Within quotes a folder's name may hold spaces.
_QUOTED_FOLDERS = re.compile(rf"""(?<=["']){_START}(?:[^"'\n]*[\\/])?(?=[^"'\\/\n]+[\\/]*["'])""")
_FOLDERS = re.compile(rf"""(?<![^\s=(\[,;]){_START}(?:[^\s"']*[\\/])?(?=[^\s"'\\/])""")
_RAISED = re.compile(r"(?:^|: )the (objective|constraint function|algorithm) failed: (\w+): ")
_TOLD = re.compile(r"the (objective|constraint function|algorithm) raised \w+")
_KINDS = {
    "cannot be imported": "its code could not be imported",
    "cannot be created": "its code could not be set up",
    "was still running at its time_limit": "an evaluation ran past its time limit",
    "gave no result: its process": "an evaluation crashed",
    "its worker process": "its worker process ended",
    "evaluations failed. The first": "every evaluation failed",
    "the objective returned": "the objective returned something unusable",
    "gave no result: it ": "its program gave no result",
    "is damaged or missing": "a stored file is damaged or missing",
}


def without_places(text: str) -> str:
    """Without addresses, and with only the last name of each path that leaves the study's folder."""
    return _FOLDERS.sub("", _QUOTED_FOLDERS.sub("", _ADDRESS.sub("(address)", text)))


def kind_of_error(message: str) -> str:
    """In fixed words. Nothing of the message is repeated but the name of an exception's class."""
    first_line = message.partition("\n")[0]
    if _TOLD.fullmatch(message) or message in _KINDS.values():
        return message
    if raised := _RAISED.search(first_line):
        return f"the {raised[1]} raised {raised[2]}"
    return next((kind for sign, kind in _KINDS.items() if sign in first_line), "an error stopped it")
