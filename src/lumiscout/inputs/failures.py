"""The results in a lab's table that are words: a sample was dark, had the wrong valence, or was impure."""

import re
from collections.abc import Iterator

from lumiscout.activators.quantity import EMISSION
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.datasets.atlas.table import DARK
from lumiscout.inputs.columns import Column
from lumiscout.io.cells import fold
from lumiscout.io.headers import header_key
from lumiscout.io.tables import Table

# A finding is `DARK`, `IMPURE`, or an ion followed by `ONLY`.
IMPURE = "impure"
ONLY = " only"

_LIGHT = r"(?:emission|(?:photo)?luminescence|pl|light|signal|peak|glow|fluorescence)"
_ION = r"(?P<symbol>[a-z]{2}) ?(?P<charge>[1-6] ?\+|iii|ii|iv)"
_DARK = re.compile(
    rf"(?:completely |fully |totally )?(?:dark|quenched)"
    rf"|no (?:visible |detectable |[a-z]{{2}}[1-6]\+ )?{_LIGHT}"
    r"(?: seen| observed| detected)?|no(?:n|t) ?(?:luminescent|emissive|emitting)"
    r"|(?:does not|doesn't|did not|didn't) (?:emit|glow|luminesce)"
)
_IMPURE = re.compile(
    r"impure(?: phase| sample)?|not (?:phase )?pure|not single phase"
    r"|(?:multi|mixed|wrong|two|multiple|second|secondary|impurity) ?phases?"
    r"|(?:phase )?(?:did not form|didn't form|not formed)|no reaction|unreacted|decomposed"
)
_OTHER_ION = re.compile(rf"(?P<before>only )?{_ION}(?: lines?| {_LIGHT})?(?P<after> only)?")
_UNCHANGED = re.compile(r"not reduced|unreduced")
_CLAUSE_END = re.compile(r"[,;:!()]|\.(?!\d)| - | and ")
_ROMAN = {"ii": "2", "iii": "3", "iv": "4"}
_OUTCOME_HEADER = re.compile(
    r"(?:your|pl|xrd|phase)?(?:results?|outcome|status|notes?|comments?|remarks?|observations?|findings?)"
    r"|xrd|phases?|(?:phase)?purity|valence"
)
_ASKS = {
    IMPURE: re.compile(r"(?:phase)?pure|singlephase|formed"),
    DARK: re.compile(r"emits|luminescent|glows"),
}
_NO = {"no", "n", "false", "0", "✗", "✘", "×", "❌"}
_WORDS_NAMED = 8
_LONGEST_CELL = 300


def _other_valence(clause: str, activator: str, is_bare_enough: bool) -> str:
    """The ion that formed in place of the activator or, with none named, of any that is modelled."""
    meant = [ACTIVATORS[activator]] if activator else list(ACTIVATORS.values())
    if _UNCHANGED.fullmatch(clause):
        return meant[0].other_valence
    match = _OTHER_ION.fullmatch(clause)
    if not match or not (is_bare_enough or match["before"] or match["after"]):
        return ""
    symbol = match["symbol"].capitalize()
    charge = _ROMAN.get(match["charge"], match["charge"][0])
    is_other = any(ion.element == symbol and ion.charge != int(charge) for ion in meant)
    return f"{symbol}{charge}+" if is_other else ""


def finding_in(cell: str, activator: str, is_value: bool = False) -> str:
    """What a whole clause of the cell says, so that `dark red` and `not impure` say nothing.

    In place of a value, the bare name of the other ion is enough.
    """
    text = re.sub(r"(?<=[a-z+])[-_](?=[a-z])", " ", fold(cell[:_LONGEST_CELL]).replace("’", "'"))
    text = re.sub(r"\((ii|iii|iv|[1-6]\+)\)", r" \1", text)
    clauses = [" ".join(clause.split()) for clause in _CLAUSE_END.split(text) if clause.strip()]
    if any(map(_IMPURE.fullmatch, clauses)):
        return IMPURE
    for clause in clauses:
        if ion := _other_valence(clause, activator, is_value and len(clauses) == 1):
            return ion + ONLY
    return DARK if any(map(_DARK.fullmatch, clauses)) else ""


def tells_outcome(header: str) -> bool:
    """Whether a column with this header may say in words what came of a sample."""
    key = header_key(header)
    return bool(_OUTCOME_HEADER.fullmatch(key)) or any(asks.fullmatch(key) for asks in _ASKS.values())


def _findings_of(table: Table, header: str, target: str, activator: str) -> Iterator[tuple[int, str]]:
    key = header_key(header)
    cells = table.texts(header)
    peaks = [ion.emission for ion in ACTIVATORS.values() if activator in ("", ion.name)]
    is_value = header == target or any(q.kind == EMISSION.kind for q in Column.read(header).quantities(peaks))
    denied = next((finding for finding, asks in _ASKS.items() if asks.fullmatch(key)), "")
    if is_value or tells_outcome(header):
        said = {
            cell: denied if denied and fold(cell) in _NO else finding_in(cell, activator, is_value)
            for cell in set(cells)
            if denied or not cell.replace(".", "").isdigit()
        }
        yield from ((row, said[cell]) for row, cell in enumerate(cells) if said.get(cell))


def read_failures(table: Table, target: str, activator: str) -> tuple[dict[int, str], list[str]]:
    """By row, how its sample failed; and the columns that may say so. `target` is the column of values."""
    findings = dict[int, str]()
    columns = []
    for header in table.frame:
        own = list(_findings_of(table, header, target, activator))
        for row, finding in own:
            if findings.get(row, DARK) == DARK or finding == IMPURE:  # the cause counts before the symptom
                findings[row] = finding
        if own or tells_outcome(header):
            columns.append(header)
    return findings, columns


def no_failures_in(table: Table, headers: list[str], findings: dict[int, str]) -> str:
    """A remark on the words about outcomes that were not taken for failures, so that a user can check."""
    words: dict[str, None] = {}
    for header in filter(tells_outcome, headers):
        for row, cell in enumerate(table.texts(header)):
            if row not in findings and any(map(str.isalpha, cell)):
                words[repr(cell[:40])] = None
    if not words:
        return ""
    more = f" and {len(words) - _WORDS_NAMED:,} more" if len(words) > _WORDS_NAMED else ""
    return f"not taken for failures: {', '.join(list(words)[:_WORDS_NAMED])}{more}"
