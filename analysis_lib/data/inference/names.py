"""What a column's name suggests. A hint is never acted on unless the column's values agree with it."""

import re
from enum import Enum, auto


class Hint(Enum):
    """The kinds of column that a name can suggest."""

    ROW_NAMES = auto()
    IDENTIFIER = auto()
    COUNTER = auto()
    NUMBER = auto()
    POSTCODE = auto()
    PHONE = auto()
    CODE = auto()
    DATE = auto()
    TIME = auto()
    YEAR = auto()
    CLASS = auto()
    DESIGN = auto()
    WEIGHT = auto()


def _join_alternatives(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_UNIT = _join_alternatives("case patient participant record respondent row sample serial subject user")
_NUMBER = _join_alternatives("no nr num number nummer # № n° nº")
_COUNTED = _join_alternatives(
    "animal case child code index individual item key label lfd obs observation order pair person record"
    " row run sample specimen student study trial unit"
)
_DESIGN_FACTOR = _join_alternatives(
    "assessor batch block category cohort condition group judge operator panell?ist plot product rater rep"
    " replicate session site treatment trt type"
)
_SAMPLING = _join_alternatives(
    "analytic design final household person poststrat probability sample sampling survey"
)
_POSTCODE = _join_alternatives("zip zipcode plz fips postleitzahl postcode")
_PATTERNS = {
    Hint.ROW_NAMES: r"unnamed \d+( \d+)*|rownames|row names|level \d|index level \d",
    Hint.IDENTIFIER: rf"(.* )?id|id [a-z]+|{_UNIT} ?(id|{_NUMBER})|.*(nummer|编号|序号|番号|번호)|номер|"
    + _join_alternatives("seqn subj subject patient participant respondent"),
    Hint.POSTCODE: rf"(.* )?({_POSTCODE}|(zip|post|postal) code|c[oó]d(e|igo) postal)",
    Hint.PHONE: r"(.* )?(tele)?phone",
    Hint.CODE: r".* code",
    Hint.COUNTER: rf"({_COUNTED} )?{_NUMBER}|{_COUNTED}|(p|u|pat|obs|ind) ?(id|nr|no)|id{_UNIT}",
    Hint.NUMBER: rf".* {_NUMBER}",
    Hint.DATE: r"(.* )?(date|datum|fecha|timestamp|datetime|dob)( (of .*|\w+ed|time|\d+))?"
    r"|(birth|start|end)date",
    Hint.YEAR: r"year|jahr",
    Hint.TIME: "date .*|"
    + _join_alternatives("collected day month period quarter sampled t time visit week when"),
    Hint.CLASS: _join_alternatives("class cluster cultivar diagnosis species target variety"),
    Hint.DESIGN: _DESIGN_FACTOR,
    Hint.WEIGHT: rf"({_SAMPLING}|p|f|samp) ?(weight|wt|wgt)s?",
}
_HINTS = re.compile("|".join(f"(?P<{hint.name}>{pattern})" for hint, pattern in _PATTERNS.items()))
# R's read.csv and readr, and Stata, give these names to a column of row numbers.
_GENERATED_COUNTER = re.compile(r"X(\.\d)?|\.\.\.\d|_n")


TIME_HINTS = (Hint.DATE, Hint.TIME, Hint.YEAR)


def split_words(name: str) -> list[str]:
    """Split a name at separators, digits and camelCase, so that `candidate` does not contain `date`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return re.findall(r"n[°º]|[^\W\d_]+|\d+|[#№]", spaced)


def find_hint(name: str) -> Hint | None:
    """Return what `name` suggests, if anything."""
    if _GENERATED_COUNTER.fullmatch(name):
        return Hint.NUMBER
    if re.search(r"[(\[][^\d]+[)\]]$", name):
        return None  # It has a unit, as in "ID (mm)".
    match = _HINTS.fullmatch(" ".join(split_words(name)))
    return Hint[match.lastgroup] if match and match.lastgroup else None
