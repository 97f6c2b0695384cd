"""A DataFrame as the cells of an HTML table, with units, intervals, swatches and verdicts."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from math import isnan
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.physics.colour import swatch
from lumiscout.report.html.markup import chemistry, citation
from lumiscout.report.words.columns import heading, spelt_out
from lumiscout.report.words.sources import marks
from lumiscout.report.words.wording import worded

MAX_ROWS = 10_000
"""Rows that a table shows. Its download has all."""
_NAMES = {"host", "species", "ion", "activator", "swap", "partner", "ligands", "element", "not_modelled"}
_NAMES |= {"product", "precursor", "atmosphere"}
_SENTENCES = {
    "warnings",
    "notes",
    "note",
    "examples",
    "criterion",
    "rule",
    "edges_from",
    "level",
    "left_out",
    "origin",
    "competing_phases",
}
_HELD = ("host", "product", "species", "ion")
_UNDER = ("reasons", "error")
"""What gets a line of its own under its row: a list that unfolds, and a sentence."""
_SHARES = ("probability", "forming_chance", "photofraction", "share", "site_weight")
_DECIMALS = {"nm": 0, "K": 0, "photons/MeV": 0, "ns": 0, "eV": 2, "g/cm³": 2, "cm": 2}
Link = Callable[[str, str, str], str]
"""The address of a row's page, from its host, its activators and the input that gave it."""
_SHORT_INPUT = 14
_SHORT_TEXT = 24
_MEDIUM_TEXT = 40


def badge(verdict: str) -> Markup:
    """A verdict in words and with a mark, so that its colour adds nothing that must be seen."""
    hopeful = [activator.hopeful for activator in ACTIVATORS.values() if verdict in activator.hopeful]
    kind = "poor"
    mark = "✕"
    if hopeful:
        kind, mark = ("good", "✓") if verdict == hopeful[0][0] else ("fair", "~")
    words = chemistry(spelt_out(verdict))
    return Markup('<span class="badge {}" data-mark="{}">{}</span>').format(kind, mark, words)


def dot(colour: str) -> Markup:
    shape = (
        '<svg class="dot" viewBox="0 0 2 2" aria-hidden="true"><circle cx="1" cy="1" r="1" fill="{}"/></svg>'
    )
    return Markup(shape).format(colour)


def _folded_list(content: tuple[str, list[str]]) -> Markup:
    """From what always shows, and the items that unfold."""
    summary, items = content
    listed = Markup().join(Markup("<li>{}").format(chemistry(item)) for item in items)
    return Markup("<details><summary>{}</summary><ul>{}</ul></details>").format(chemistry(summary), listed)


def _breakable(text: str) -> Markup:
    """A typed formula that may wrap after an amount, and so never within one."""
    return Markup("<wbr>").join(re.split(r"(?<=\d)(?=[A-Z(:])", text) if len(text) > _SHORT_INPUT else [text])


def _figures(name: str, values: np.ndarray, unit: str) -> tuple[float, str]:
    """The factor and the format that suit a column."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if name.endswith(_SHARES) and (sizes <= 1).all():
        return 100, "{:.1f}%" if name == "photofraction" else "{:.0f}%"
    digits = QUANTITIES[name].digits if name in QUANTITIES else _DECIMALS.get(unit)
    if digits is None and (sizes == sizes.round()).all():
        return 1, "{:.0f}"
    order = int(np.floor(np.log10(sizes.max()))) if len(sizes) else 0
    if digits is not None:
        return 1, f"{{:z.{max(digits, min(-order, 6))}f}}"
    is_even = abs(order) < 6 and sizes.min() > sizes.max() / 300
    return 1, f"{{:z.{max(2 - order, 1)}f}}" if is_even else "{:z.4g}"


@dataclass(frozen=True, eq=False)
class Grid:
    """`columns` of `frame` are shown (all by default) unless empty; `name` makes the table a download."""

    frame: pd.DataFrame
    columns: Sequence[str] = ()
    name: str = ""
    headings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    download: pd.DataFrame | None = None
    """What the download holds, if not `frame`."""
    activator: str = ""
    """What its hosts are doped with, if no column tells."""

    @property
    def data(self) -> pd.DataFrame:
        return self.frame if self.download is None else self.download

    @cached_property
    def _shown(self) -> list[str]:
        frame = self.frame.head(MAX_ROWS)
        names = dict.fromkeys(self.columns or self.frame.columns)
        stems = {str(name).rpartition("_")[0] for name in names if str(name).endswith(("_low", "_high"))}
        ends = {f"{stem}{end}" for stem in filter(self._has_interval, stems) for end in ("_low", "_high")}
        names = {name: None for name in names if name in frame and name not in {*ends, *self._under()}}
        cells = frame[list(names)].to_numpy(object, na_value="")
        return list(compress(names, (cells != "").any(axis=0)))

    def _under(self) -> list[str]:
        return [name for name in _UNDER if name in self.columns and name in self.frame]

    def _has_interval(self, name: str) -> bool:
        ends = (name, f"{name}_low", f"{name}_high")
        return all(end in self.frame and pd.api.types.is_float_dtype(self.frame[end]) for end in ends)

    def _heading(self, name: str) -> tuple[str, str]:
        return self.headings.get(name) or heading(str(name))

    def _is_number(self, name: str) -> bool:
        cells = self.frame[name]
        return pd.api.types.is_numeric_dtype(cells) and not pd.api.types.is_bool_dtype(cells)

    @property
    def held(self) -> int:
        """The place of the column that stays in view as the table scrolls sideways."""
        return next((self._shown.index(name) for name in _HELD if name in self._shown), 0)

    def header(self) -> list[tuple[str, str, bool]]:
        """The label and unit of each column, and whether it holds numbers."""
        return [(*self._heading(name), self._is_number(name)) for name in self._shown]

    def _numbers(self, frame: pd.DataFrame, name: str) -> list[str]:
        values = frame[name].to_numpy(float, na_value=np.nan)
        label, unit = self._heading(name)
        factor, form = (
            (1, "{:.10g}")
            if label == name and frame[name].dtype == float
            else _figures(str(name), values, unit)
        )

        def texts(column: str) -> list[str]:
            numbers = (frame[column].to_numpy(float, na_value=np.nan) * factor).tolist()
            return [form.format(number).replace("-", "−") if not isnan(number) else "" for number in numbers]

        cells = texts(name)
        if str(name).endswith(("emission_nm", "peak_nm")):
            cells = [cell and f"{dot(swatch(peak))}{cell}" for cell, peak in zip(cells, values, strict=True)]
        if self._has_interval(name):
            cells = [
                f"{cell}<small> {low} to {high}</small>" if cell and low != high else cell
                for cell, low, high in zip(cells, texts(f"{name}_low"), texts(f"{name}_high"), strict=True)
            ]
        cells = self._with_sources(frame, name, cells)
        return [f'<td class="n">{cell}' for cell in cells]

    def _with_sources(self, frame: pd.DataFrame, name: str, cells: list[str]) -> list[str]:
        sources = marks(frame, name) if self.columns and isinstance(name, str) else [""] * len(cells)
        return [
            f'{cell}<small class="from {source}"> {source}</small>' if cell and source else cell
            for cell, source in zip(cells, sources, strict=True)
        ]

    def _links(self, frame: pd.DataFrame, hosts: list[str], link: Link) -> list[str]:
        def first(*names: str, otherwise: str = "") -> list[str]:
            name = next((name for name in names if name in frame), None)
            return frame[name].fillna("").astype(str).tolist() if name else [otherwise] * len(frame)

        rows = zip(
            hosts, first("activator", "activators", otherwise=self.activator), first("input"), strict=True
        )
        cell = Markup('<td class="f"><a href="{}">{}</a>')
        return [cell.format(link(host, *rest), chemistry(host)) if host else "<td>" for host, *rest in rows]

    def _texts(self, frame: pd.DataFrame, name: str, link: Link | None) -> list[str]:
        cells = frame[name].astype(object).where(frame[name].notna(), "").tolist()
        if pd.api.types.is_bool_dtype(frame[name]):
            return [f"<td>{'' if cell == '' else 'yes' if cell else 'no'}" for cell in cells]
        texts = list(map(str, cells))
        if name == "warnings":
            texts = list(map(worded, texts))
        if name == "host" and link:
            return self._links(frame, texts, link)
        show: Any = chemistry if name in _NAMES | _SENTENCES else escape
        if str(name).endswith("verdict"):
            show = badge
        elif name == "input":
            show = _breakable
        elif str(name).lower() in ("citation", "doi", "document"):
            show = citation
        longest = max(map(len, texts), default=0)
        kind = "f" if name in _NAMES or longest <= _SHORT_TEXT else "m" if longest <= _MEDIUM_TEXT else "t"
        start = f'<td class="{kind} error">' if name == "error" else f'<td class="{kind}">'
        shown = [text and str(show(text)) for text in texts]
        if f"{name}_from" in frame:
            shown = self._with_sources(frame, name, shown)
        return [f"{start}{cell}" if cell else "<td>" for cell in shown]

    def rows(self, link: Link | None = None) -> list[Markup]:
        """Each row's HTML. With `link`, a host leads to its page."""
        frame = self.frame.head(MAX_ROWS)
        columns = [
            self._numbers(frame, name) if self._is_number(name) else self._texts(frame, name, link)
            for name in self._shown
        ]
        if columns:
            columns[self.held] = [str(cell).replace("<td", "<td data-held", 1) for cell in columns[self.held]]
        rows = [f"<tr>{''.join(column[place] for column in columns)}</tr>" for place in range(len(frame))]
        for name in self._under():
            show: Any = _folded_list if name == "reasons" else Markup("<p>{}</p>").format
            start = f'<tr class="under {name}"><td colspan="{len(columns) or 1}">'
            rows = [
                f"{row}{start}{show(text)}</tr>" if text else row
                for row, text in zip(rows, frame[name].fillna(""), strict=True)
            ]
        return list(map(Markup, rows))
