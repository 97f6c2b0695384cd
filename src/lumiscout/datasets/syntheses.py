"""The text-mined solid-state recipes: what was made, from what, how hot and in which gas."""

import json
import lzma
import re
from statistics import median_low
from typing import Any

import pandas as pd

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import Definitions
from lumiscout.chemistry.notation.phosphors import MAX_LENGTH, Phosphor, expand, normalise
from lumiscout.datasets.on_record import cached_table, data_state
from lumiscout.datasets.registry import data_path, is_fetched

SOLID_STATE = "recipes-solid-state"
FIRING_C = (400, 2000)
"""A highest temperature outside this range is a drying step or a misreading."""
UNSTATED_X = 0.05
"""For a variable whose values were not mined, so that its elements stay in the target."""
JOINT = " + "
_COLUMNS = ["doi", "target", "definitions", "precursors", "temperature_c", "hours", "atmosphere", "sintered"]
_SYMBOL = re.compile(r"[A-Z][a-z]?")


def _definitions(recipe: dict[str, Any]) -> str:
    """The placeholders' meanings and each variable's middle value, as JSON."""
    values = {}
    for name, found in recipe["target"]["amounts_vars"].items():
        shares = [value for value in found["values"] if 0 < value < 1]
        if shares:
            values[name] = median_low(shares)
    return json.dumps([recipe["reaction"]["element_substitution"], values])


def _greatest(stated: list[dict[str, Any]] | None) -> float:
    """The greatest of the values and ranges that were mined for a step; 0 if there is none."""
    return max((max(one["max_value"] or 0, 0, *one["values"]) for one in stated or ()), default=0.0)


def _row(recipe: dict[str, Any]) -> tuple:
    steps = [step for step in recipe["operations"] if step["type"] == "HeatingOperation"]
    highest = 0.0
    hours = 0.0
    gases = list[str]()
    for conditions in (step["conditions"] for step in steps if step["conditions"]):
        temperature = _greatest(conditions["heating_temperature"])
        if temperature > highest:
            highest = temperature
            hours = _greatest([time for time in conditions["heating_time"] or () if time["units"] == "h"])
        gases += conditions["heating_atmosphere"] or ()
    return (
        recipe["doi"].lower(),  # some papers were mined twice, in two letter cases
        recipe["target"]["material_string"],
        _definitions(recipe),
        JOINT.join(sorted({precursor["material_formula"] for precursor in recipe["precursors"]})),
        highest if FIRING_C[0] <= highest <= FIRING_C[1] else float("nan"),
        hours or float("nan"),
        ", ".join(dict.fromkeys(gases)),
        any("sinter" in step["token"] for step in steps),
    )


def _elements(precursors: str) -> str:
    return " ".join(sorted(NUMBER.keys() & _SYMBOL.findall(precursors)))


def load_syntheses() -> pd.DataFrame:
    """One row per recipe. `target` is as printed, and `temperature_c` is the highest of any step.

    `hours` are those of that step, and `elements` are those of the precursors.
    """
    # Each recipe becomes a row as soon as it is read, which spares half of the time and most of the memory.
    text = lzma.decompress(data_path(SOLID_STATE).read_bytes())
    rows = json.loads(text, object_hook=lambda item: _row(item) if "doi" in item else item)["reactions"]
    frame = pd.DataFrame(rows, columns=_COLUMNS).drop_duplicates(ignore_index=True)
    return frame.assign(elements=frame.precursors.map(_elements))


def fetched_syntheses() -> pd.DataFrame | None:
    """`load_syntheses` from the cache, or None if the data set is not fetched."""
    if not is_fetched(SOLID_STATE):
        return None
    return cached_table("syntheses", data_state([SOLID_STATE]), load_syntheses)


def read_target(target: str, definitions: str) -> Phosphor | None:
    """A recipe's target, by our grammar; None if it is a name or no formula."""
    meanings, values = json.loads(definitions)
    placeholders = {name: [meaning] for name, meaning in meanings.items()}
    for stated in (values, dict[str, float]()):  # a value that was mined wrongly may make an amount negative
        variables = {name: [stated.get(name, UNSTATED_X)] for name in "xyzw" if name in target}
        try:
            text = normalise(target[:MAX_LENGTH])
            return expand(text, Definitions(placeholders, variables, placeholders))[-1]
        except NotationError:
            continue
    return None
