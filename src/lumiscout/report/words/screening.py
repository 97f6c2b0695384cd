"""The funnel of a screen: how many candidates each criterion removed."""

import pandas as pd

from lumiscout.screening.pipeline import Screening
from lumiscout.screening.runs import StoredRun

_EXAMPLES_WIDTH = 44


def removing_steps(funnel: pd.DataFrame) -> pd.DataFrame:
    """The first row of a funnel, which counts the candidates, and the criteria that removed any."""
    return funnel[(funnel.removed > 0) | (funnel.index == 0)]


def _first_examples(examples: str) -> str:
    """As many as fit on a line, without the characters that could steer a terminal."""
    text = "".join(letter if letter.isprintable() else " " for letter in examples)
    return text if len(text) <= _EXAMPLES_WIDTH else text[:_EXAMPLES_WIDTH].rsplit(", ", 1)[0]


def funnel_text(result: Screening | StoredRun) -> str:
    """What each criterion removed, and then the summary, as a message for standard error."""
    steps = result.funnel[result.funnel.removed > 0]
    labels = [result.removal(label) for label in steps.criterion]
    width = max(map(len, [*labels, "Removed as"]))
    lines = [f"{'Removed as':<{width}} {'hosts':>11} {'left':>11}  such as"] if len(steps) else []
    for label, step in zip(labels, steps.to_dict("records"), strict=True):
        examples = _first_examples(step["examples"])
        lines.append(f"{label:<{width}} {step['removed']:>11,} {step['left']:>11,}  {examples}")
    return "\n".join([*lines, result.summary()])
