"""The shipped atlas, and the layout that it shares with the public measurements."""

from functools import cache
from importlib.resources import files

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import prefix_of
from lumiscout.chemistry.batch import parse_batch
from lumiscout.datasets.cleaning import Dataset
from lumiscout.errors import InputError
from lumiscout.io.files import read_bytes

CITED = "cited"
LABELLED = "model-labelled"
GIVEN = "given"
"""The evidence of a user's own measurements, which are in no file of the atlas."""
COLUMNS = (
    "host",
    "key",
    "phase",
    "activator",
    "kind",
    "quantity",
    "value",
    "finding",
    "evidence",
    "citation",
    "note",
)
"""`kind` is the quantity without its activator's prefix. A row has a `value`, or a `finding` in words."""
EMITS = "emits"
STRUCTURE = "structure"
"""The kinds that have a finding."""
DARK = "dark"
UNCERTAIN = "uncertain"
"""A note that starts so marks a midpoint or a second-hand value, which is never scored on."""


def atlas_file(name: str) -> str:
    return str(files(__package__).joinpath(f"{name}.csv"))


@cache
def read_atlas_file(name: str) -> pd.DataFrame:
    """One of the atlas's files, as text. Do not modify it."""
    return pd.read_csv(atlas_file(name), dtype=object, keep_default_na=False)


def with_quantity(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that have `activator` and `kind`, with `quantity` and in the order of `COLUMNS`."""
    pairs = zip(rows.activator.tolist(), rows.kind.tolist(), strict=True)
    quantity = [f"{prefix_of(activator)}_{kind}" if activator else kind for activator, kind in pairs]
    return rows.assign(quantity=quantity).reindex(columns=COLUMNS, fill_value="")


def load_atlas(*evidence: str) -> pd.DataFrame:
    """The rows of these kinds of evidence, by default of both. Each kind is a file."""
    rows = pd.concat(map(read_atlas_file, evidence or (CITED, LABELLED)), ignore_index=True)
    codes, hosts = pd.factorize(rows.host)
    batch = parse_batch(hosts.tolist())
    for row, error in batch.errors.items():
        raise InputError(f"the atlas has an unreadable host, {hosts[batch.source[row]]!r}: {error}")
    keys = batch.compositions.keys()[np.searchsorted(batch.source, codes)]
    in_words = rows.quantity.isin([EMITS, STRUCTURE]).to_numpy()
    value = np.where(in_words, "nan", rows.value).astype(float)
    finding = np.where(in_words, rows.value, "")
    return with_quantity(rows.assign(key=keys, kind=rows.quantity, value=value, finding=finding))


def load_mentions() -> Dataset:
    """`host`, `activator`, `document` and `url`: which valence of europium some abstracts report."""
    return Dataset("eu-mentions", read_atlas_file("eu-mentions").copy()).read_hosts()


def load_audit() -> pd.DataFrame:
    """How each quantity's recalled values compare with cited ones."""
    return pd.read_csv(atlas_file("audit")).fillna({"activator": ""})


def atlas_bytes() -> bytes:
    return b"".join(read_bytes(atlas_file(name), 100) for name in (CITED, LABELLED, "eu-mentions"))
