"""Many notations at once, as arrays.

A plain formula such as Ca5(PO4)3F needs no folding or expanding, so all of those are split into terms
in one pass and each distinct term is read once. Everything else goes through `parse`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from lumiscout.chemistry.acronyms import ACRONYMS, unmistakable
from lumiscout.chemistry.compositions import MAX_ELEMENTS, Compositions, format_amount
from lumiscout.chemistry.elements import ANION_FORMERS, N_ELEMENTS, NUMBER, element_mask
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant, may_fold
from lumiscout.chemistry.notation.phosphors import Phosphor, parse
from lumiscout.chemistry.sample import open_variables, without_value
from lumiscout.errors import InputError

_TOKEN = re.compile(r"[A-Z][a-z]?[0-9.]*|\)[0-9.]*|[^A-Z)(\n]+|[(\n]")
_PLAIN = re.compile(r"([A-Z][a-z]?|\))((?:0(?=\.)|[1-9][0-9]{0,2})(?:\.[0-9]{1,6})?)?")
_OPEN = -1
_CLOSE = -2
_END = -3
_OTHER = -4
_BLOCK = 20_000
_ACTIVATOR = element_mask(ACTIVATOR_ELEMENTS)


@dataclass(frozen=True, eq=False)
class Hosts:
    """One row per host. A list gives several rows, and a notation that fails gives one with an error.

    `source` is the index of the text behind each row. `errors` and `phosphors` are keyed by row, and a
    plain formula is in neither.
    """

    source: np.ndarray
    formulas: np.ndarray
    compositions: Compositions
    errors: dict[int, str]
    phosphors: dict[int, Phosphor]
    doping: tuple[Dopant, ...] = ()
    """The activators of the hosts that name none."""

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: np.ndarray) -> "Hosts":
        """The rows at these positions. `source` still refers to the whole batch's texts."""
        errors = {new: self.errors[old] for new, old in enumerate(rows.tolist()) if old in self.errors}
        phosphors = {
            new: self.phosphors[old] for new, old in enumerate(rows.tolist()) if old in self.phosphors
        }
        return Hosts(
            self.source[rows], self.formulas[rows], self.compositions[rows], errors, phosphors, self.doping
        )

    def phosphor(self, row: int) -> Phosphor:
        """One row that has no error, be it a plain formula."""
        return self.phosphors.get(row) or Phosphor(self.formulas[row], self.compositions.as_dict(row))

    def failing(self, problems: Mapping[int, str]) -> "Hosts":
        """With an error on every row whose source has one of these problems."""
        if not problems:
            return self
        sources = self.source.tolist()
        errors = {row: problems[source] for row, source in enumerate(sources) if source in problems}
        return replace(self, errors=self.errors | errors)

    def with_phosphors(self, phosphors: Mapping[int, Phosphor]) -> "Hosts":
        """With these in place of some rows."""
        hosts = replace(self, phosphors=self.phosphors | dict(phosphors))
        changed = [row for row, phosphor in phosphors.items() if phosphor.host != self.formulas[row]]
        if not changed:
            return hosts
        formulas = self.formulas.copy()
        formulas[changed] = [phosphors[row].host for row in changed]
        new = Compositions.from_dicts(phosphors[row].composition for row in changed)
        z = self.compositions.z.copy()
        amounts = self.compositions.amounts.copy()
        z[changed] = amounts[changed] = 0
        width = new.z.shape[1]  # filling a deficit adds no element
        z[changed, :width] = new.z
        amounts[changed, :width] = new.amounts
        return replace(hosts, formulas=formulas, compositions=Compositions(z, amounts))

    @property
    def notations(self) -> np.ndarray:
        """Each row's whole sample as one text, or "" if it has an error."""
        doping = ",".join(ion.notation for ion in self.doping)
        texts = self.formulas + f":{doping}" if doping else self.formulas.copy()
        written: dict[int, str] = {}  # rows that are alike share their phosphor
        for row, phosphor in self.phosphors.items():
            if id(phosphor) not in written:
                is_bare = self.doping and not phosphor.activators
                doped = replace(phosphor, activators=self.doping) if is_bare else phosphor
                written[id(phosphor)] = doped.notation
            texts[row] = written[id(phosphor)]
        texts[list(self.errors)] = ""
        return texts

    def dopants(self, row: int) -> tuple[Dopant, ...]:
        return (self.phosphors[row].activators if row in self.phosphors else ()) or self.doping

    @cached_property
    def activators(self) -> np.ndarray:
        """Each host's `dopants` as one text: "Eu2+,Dy3+"."""
        texts = np.full(len(self), ",".join(map(str, self.doping)), dtype=object)
        texts[list(self.phosphors)] = [",".join(map(str, self.dopants(row))) for row in self.phosphors]
        texts[list(self.errors.keys() - self.phosphors.keys())] = ""
        return texts


@lru_cache(maxsize=2**16)
def _read_token(token: str) -> tuple[int, float, bool, str]:
    """A token's element or role, its amount, whether its dot could join an adduct, and its plain form."""
    match = _PLAIN.fullmatch(token)
    if match is None:
        return {"(": _OPEN, "\n": _END}.get(token, _OTHER), 1.0, False, token
    symbol = match[1]
    amount = float(match[2] or 1)
    role = _OTHER if amount == 0 else _CLOSE if symbol == ")" else NUMBER.get(symbol, _OTHER)
    dotted = "." in token and (symbol in ANION_FORMERS or symbol == ")")
    return role, amount, dotted, symbol + format_amount(amount)


def _read_plain(texts: list[str]) -> tuple[np.ndarray, list[str], np.ndarray, np.ndarray, np.ndarray]:
    """Which texts are plain, their formulas, and their terms as (text index, element, amount)."""
    joined = "\n".join(texts) + "\n"
    if joined.count("\n") != len(texts):
        joined = "".join(text.replace("\n", " ") + "\n" for text in texts)
    codes, tokens = pd.factorize(np.array(_TOKEN.findall(joined), dtype=object))
    roles, amounts, dots, spelled = zip(*map(_read_token, tokens), strict=True)
    role = np.array(roles)[codes]
    amount = np.array(amounts)[codes]
    ends = np.flatnonzero(role == _END)
    length = np.diff(ends, prepend=-1)
    text = np.repeat(np.arange(len(texts)), length)
    refused = role == _OTHER
    outer = role > 0
    fractional = (np.array(amounts) % 1 != 0)[codes]
    if "(" in joined or ")" in joined:
        depth = np.cumsum((role == _OPEN).astype(np.intp) - (role == _CLOSE))
        depth -= np.concatenate([[0], depth[ends[:-1]]])[text]
        inside = (depth == 1) & (role > 0)
        refused |= (depth < 0) | (depth > 1) | ((role == _END) & (depth != 0)) | (inside & fractional)
        closers = np.flatnonzero(role == _CLOSE)
        refused[closers] |= (role[closers - 1] < 0) | (role[closers - 2] < 0)  # fewer than two terms
        outer = (outer & ~inside) | (role == _CLOSE)
        multipliers = np.append(amount[closers], 1)
        amount[inside] *= multipliers[np.searchsorted(closers, np.flatnonzero(inside))]
    if any(dots):
        # The end of a formula, as in O7.5 or O3.9F0.1, is surely no dotted adduct. Elsewhere it takes water,
        # or an element that comes again: in brackets, or outside them, which is refused below.
        dotted = np.flatnonzero(np.array(dots)[codes])
        may_join = _in_texts(text, (role == _OPEN) | (role == NUMBER["H"]))[dotted]
        is_before_the_end = ends[text[dotted]] - dotted > 2
        refused[dotted] |= (may_join & is_before_the_end) | (role[dotted + 1] == role[dotted])
    plain = (length > 1) & (length <= MAX_ELEMENTS)
    plain[text[refused]] = False
    if fractional.any():  # among decimals, repeats are added up
        terms = outer & _in_texts(text, fractional & plain[text])
        keys = np.sort(text[terms] * N_ELEMENTS + np.maximum(role[terms], 0))
        plain[keys[1:][np.diff(keys) == 0] // N_ELEMENTS] = False
    kept = (role > 0) & plain[text]
    if _ACTIVATOR[np.maximum(roles, 0)].any():
        plain[_with_dopants(text[kept], role[kept], amount[kept])] = False
    if list(spelled) != tokens.tolist():
        texts = "".join(np.array(spelled, dtype=object)[codes].tolist()).split("\n")[:-1]
        joined = "\n".join(texts) + "\n"
    if not ACRONYMS.keys().isdisjoint(texts) or "ON" in joined or "H2O\n" in joined:
        suspects = [row for row, own in enumerate(texts) if "ON" in own or "H2O" in own or own in ACRONYMS]
        plain[[row for row in suspects if unmistakable(texts[row]) != texts[row]]] = False
    kept &= plain[text]
    return plain, texts, text[kept], role[kept], amount[kept]


def _in_texts(text: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """The terms of every text that has a marked term."""
    has_mark = np.zeros(text.max(initial=0) + 1, dtype=bool)
    has_mark[text[marked]] = True
    return has_mark[text]


def _with_dopants(text: np.ndarray, z: np.ndarray, amount: np.ndarray) -> np.ndarray:
    """The texts that may have a dopant written into them."""
    terms = _in_texts(text, _ACTIVATOR[z])
    if not terms.any():
        return text[terms]
    suspects, row = np.unique(text[terms], return_inverse=True)
    return suspects[may_fold(Compositions.from_terms(len(suspects), row, z[terms], amount[terms]))]


def parse_batch(texts: Iterable[str]) -> Hosts:
    """Read notations into one batch of hosts. A bad notation never stops the others."""
    texts = list(texts)
    formulas = np.empty(len(texts), dtype=object)
    counts = np.ones(len(texts), dtype=np.intp)
    blocks = []
    readings = dict[int, list[Phosphor] | str]()
    for start in range(0, len(texts), _BLOCK):
        plain, formulas[start : start + _BLOCK], text, z, amount = _read_plain(texts[start : start + _BLOCK])
        blocks.append((text + start, z, amount))
        for index in (np.flatnonzero(~plain) + start).tolist():
            try:
                readings[index] = members = parse(texts[index])
                counts[index] = len(members)
            except NotationError as error:
                readings[index] = str(error)

    source = np.repeat(np.arange(len(texts)), counts)
    first_row = np.cumsum(counts) - counts
    formulas = formulas[source]
    errors = dict[int, str]()
    phosphors = dict[int, Phosphor]()
    for index, reading in readings.items():
        row = int(first_row[index])
        if isinstance(reading, str):
            errors[row] = reading
            formulas[row] = ""
        else:
            phosphors.update(enumerate(reading, row))
            formulas[row : row + len(reading)] = [phosphor.host for phosphor in reading]
    terms = [(row, NUMBER[s], n) for row, p in phosphors.items() for s, n in p.composition.items()]
    rows, z, amount = np.array(terms, dtype=float).reshape(-1, 3).T
    columns = [(first_row[text], z, amount) for text, z, amount in blocks]
    columns.append((rows.astype(np.intp), z.astype(np.intp), amount))
    compositions = Compositions.from_terms(len(source), *map(np.concatenate, zip(*columns, strict=True)))
    return Hosts(source, formulas, compositions, errors, phosphors)


def parse_samples(texts: list[str]) -> Hosts:
    """Read a user's notations. Unlike `parse_batch`, this fails one whose host needs a variable's value."""
    hosts = parse_batch(texts)
    problems = {}
    for row, phosphor in hosts.phosphors.items():
        source = int(hosts.source[row])
        is_first_member = row == 0 or hosts.source[row - 1] != source
        if phosphor.unset and is_first_member and (names := open_variables(texts[source], phosphor)):
            problems[source] = without_value(names)
    return hosts.failing(problems)


def to_compositions(hosts: Iterable[str] | Compositions) -> Compositions:
    """Exactly one composition per notation (a list counts as its mixture); raises on a bad one."""
    if isinstance(hosts, Compositions):
        return hosts
    # A column of a DataFrame, a list and one string all become a flat list.
    listed = list(hosts) if isinstance(hosts, Iterator) else hosts
    texts = list(map(str, np.asarray(listed, dtype=object).ravel()))
    batch = parse_batch(texts)
    for row, error in batch.errors.items():
        raise InputError(f"{texts[batch.source[row]]!r}: {error}")
    if len(batch) == len(texts):
        return batch.compositions
    last = np.searchsorted(batch.source, np.arange(len(texts)), side="right") - 1
    for index in np.flatnonzero(np.diff(last, prepend=-1) > 1):
        if not batch.phosphors[last[index]].mixture:
            raise InputError(f"{texts[index]!r} stands for several hosts: give them one by one")
    return batch.compositions[last]
