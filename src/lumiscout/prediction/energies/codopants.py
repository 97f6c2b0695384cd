"""The lanthanides that a notation names, and every lanthanide as a trap."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS, find_activator
from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.physics.traps import ATTEMPTS_RANGE, ELECTRON, TRAPS, Trap, glow_peak, release
from lumiscout.physics.uncertain import Uncertain
from lumiscout.prediction.asked import asked
from lumiscout.prediction.energies.scheme import Scheme

_ENDS = ("", "_low", "_high")
_KINDS = {
    "trap_depth_ev": TRAPS,
    "other_depth_ev": tuple(trap.opposite for trap in TRAPS),
}
DEPTH_COLUMNS = [f"{trap.ion} {kind}{end}" for kind in _KINDS for end in _ENDS for trap in TRAPS]
"""Those of `depth_columns`, by kind, end and ion."""
TRAP_COLUMNS = [
    "ion",
    "named",
    "carrier",
    *(f"{name}{end}" for name in ("trap_depth_ev", "glow_peak_k") for end in _ENDS),
    "release",
    "other_carrier",
    *(f"{name}{end}" for name in ("other_depth_ev", "other_glow_peak_k") for end in _ENDS),
]
"""What a table of traps has for each ion."""


def _with_charge(name: str, cell: str, values: Mapping[str, float]) -> str:
    if name.endswith("+"):
        return name
    activator = find_activator(name)
    if activator is None or activator.name not in asked(cell).modelled:
        return f"{name}3+" if name in LANTHANIDES else name
    is_unlikely = activator.valence and values[activator.valence.name] < 0.5
    return activator.other_valence if is_unlikely else activator.name


def valences() -> list[str]:
    """The quantities that tell an activator's charge."""
    return [activator.valence.name for activator in ACTIVATORS.values() if activator.valence]


def with_charges(activators: pd.Series, chances: pd.DataFrame) -> np.ndarray:
    """Cells such as "Eu,Dy" as "Eu2+,Dy3+". An activator takes the charge that is likelier in its host."""
    cells = activators.to_numpy(object, copy=True)
    doped = np.flatnonzero(cells != "")
    for row, values in zip(doped, chances.iloc[doped].to_dict("records"), strict=True):
        ions = (_with_charge(name, cells[row], values) for name in cells[row].split(","))
        cells[row] = ",".join(dict.fromkeys(ions))
    return cells


def are_named(activators: np.ndarray, ions: list[str]) -> np.ndarray:
    """For cells from `with_charges`: whether each names each ion. Shape (cells, ions)."""
    codes, cells = pd.factorize(activators)
    return np.array([np.isin(ions, cell.split(",")) for cell in cells], bool).reshape(-1, len(ions))[codes]


def notes_on_levels(notes: pd.Series, activators: pd.Series) -> pd.Series:
    """The notes of `predict`, whose answer leaves co-dopants out. Of the levels, only the verdict does."""
    notes = notes.copy()
    for cell in set(activators):
        if (wanted := asked(cell)).modelled and wanted.others:
            own = f"the verdict is for {' or '.join(wanted.modelled)} alone"
            notes[activators == cell] = notes[activators == cell].str.replace(wanted.note, own)
    return notes


def depth_columns(scheme: Scheme) -> dict[str, np.ndarray]:
    """How far each trap lies from the band that its carrier escapes to. The error of U cancels in that."""

    def depth(trap: Trap | None) -> Uncertain:
        if trap is None:
            return Uncertain(np.full(len(scheme.u.value), np.nan))
        level = scheme.level_4f(trap.level)
        return scheme.cbm - level if trap.carrier == ELECTRON else level - scheme.vbm

    columns: dict[str, np.ndarray] = {}
    for kind, traps in _KINDS.items():
        for usual, trap in zip(TRAPS, traps, strict=True):
            columns |= depth(trap).columns(f"{usual.ion} {kind}")
    return columns


def _glow_columns(name: str, depth: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, np.ndarray]:
    """The range is over both the depth's and the frequency factor's."""
    slowest, fastest = ATTEMPTS_RANGE
    peaks = glow_peak(depth), glow_peak(low, fastest), glow_peak(high, slowest)
    return {f"{name}{end}": np.where(depth > 0, peak, np.nan) for end, peak in zip(_ENDS, peaks, strict=True)}


def rows_by_ion(is_valid: np.ndarray, n_ions: int) -> tuple[np.ndarray, ...]:
    """Return the host and the ion of each row of a long table. A host that failed has one row."""
    return np.nonzero(is_valid[:, None] | (np.arange(n_ions) == 0))


def trap_table(shared: pd.DataFrame, depths: np.ndarray, activators: np.ndarray) -> pd.DataFrame:
    """A row per host and ion. All arguments go by host: its own columns, `DEPTH_COLUMNS`, and its dopants."""
    ions = [trap.ion for trap in TRAPS]
    valid = (shared.error == "").to_numpy()
    row, ion = rows_by_ion(valid, len(ions))
    depths = depths.reshape(-1, len(_KINDS), len(_ENDS), len(ions))[row, :, :, ion]
    usual = depths[:, 0].T  # the value, low and high
    other = depths[:, 1].T
    other = np.where(other[0] > 0, other, np.nan)

    def texts(by_ion: list[str], rows: np.ndarray) -> np.ndarray:
        return np.where(rows, np.array(by_ion, dtype=object)[ion], "")

    own = {
        "ion": texts(ions, valid[row]),
        "named": are_named(activators, ions)[row, ion] & valid[row],
        "carrier": texts([trap.carrier for trap in TRAPS], valid[row]),
        "release": release(usual[0]),
        "other_carrier": texts([t.carrier if t else "" for t in _KINDS["other_depth_ev"]], other[0] > 0),
    }
    for kind, ends in zip(_KINDS, (usual, other), strict=True):
        own |= {f"{kind}{end}": values for end, values in zip(_ENDS, ends, strict=True)}
    own |= _glow_columns("glow_peak_k", *usual) | _glow_columns("other_glow_peak_k", *other)
    shared = shared.drop(columns=TRAP_COLUMNS, errors="ignore").take(row).reset_index(drop=True)
    split = shared.columns.get_loc("host") + 1
    return pd.concat(
        [shared.iloc[:, :split], pd.DataFrame(own)[TRAP_COLUMNS], shared.iloc[:, split:]], axis=1
    )
