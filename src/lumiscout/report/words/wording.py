"""Messages in a reader's words: without the names of columns."""

import re

from lumiscout.activators.registry import QUANTITIES


def worded(text: str) -> str:
    """With words in place of the names of columns, except in an example to type: "COLUMN=eu2_t50_k"."""
    names = rf"(?<![=\w'])(?:{'|'.join(QUANTITIES)})\b"
    return re.sub(names, lambda name: f"the {QUANTITIES[name[0]].label}", text)
