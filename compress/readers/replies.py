"""Takes out of a message what its sender did not write for it: earlier messages, and the signature.

Answers that stand between or below quotations stay, which the libraries for this job do not allow.
"""

import re

_QUOTED = re.compile(r">(?!=| ?\d+(?:\.\d+)? ?%)")  # not ">= 5" or ">50%"
_ATTRIBUTION = re.compile(r".{0,300}(?:\b(?:wrote|writes|said|schrieb|a écrit)\b.{0,100}|@.{0,100}):")
_DATED = re.compile(r"On .{0,100}\d")
# Below these, an earlier message follows with no mark on its lines.
_EARLIER = re.compile(
    r"^[ \t]*(?:-{2,} ?(?:Original Message|Forwarded (?:message|by .{0,200})) ?-{2,}"
    r"|Begin forwarded message:"
    r"|(?:_{20,}\s{1,8})?\*?From:.{1,300}\n\s{0,4}\*?(?:Sent|Date):.{1,200}\n\s{0,4}\*?(?:To|Cc|Subject):.*"
    r")[ \t]*$",
    re.MULTILINE | re.IGNORECASE,
)
_SIGNATURE = re.compile(r"^(?:-- $(?:\n.*){0,12}|Sent from my \w+ ?\w*|Get Outlook for \w+)\Z", re.MULTILINE)


def new_text(body: str) -> str:
    kept: list[str] = []
    quoting = False
    for line in _EARLIER.split(body, maxsplit=1)[0].split("\n"):
        if _QUOTED.match(line):
            if not quoting:
                _drop_attribution(kept)
            quoting = True
        elif line.strip() or not quoting:
            kept += [""] * quoting + [line]
            quoting = False
    # In HTML the quotation has gone already, and may have left its attribution.
    if not quoting and any(_DATED.match(line) for line in "\n".join(kept).rstrip().split("\n")[-2:]):
        _drop_attribution(kept)
    text = _SIGNATURE.sub("", "\n".join(kept).rstrip()).rstrip()
    return re.sub(r"\A\s*\n", "", text)


def _drop_attribution(lines: list[str]) -> None:
    """A line such as "On Monday, Ann wrote:", which may be wrapped over two lines."""
    while lines and not lines[-1].strip():
        lines.pop()
    if lines and _ATTRIBUTION.fullmatch(lines[-1].strip()):
        last = lines.pop()
        if lines and not _DATED.match(last) and _DATED.match(lines[-1]):
            lines.pop()
    while lines and not lines[-1].strip():
        lines.pop()
