"""The library's messages for a page, which has labelled fields where they speak of options and keywords."""

import re
from dataclasses import replace

from lumiscout.report.blocks.view import View
from lumiscout.report.words.wording import worded
from lumiscout.screening.criteria.registry import wish_options

_QUESTION = re.compile(r"[:;]? ?did you mean (\S+(?: or \S+)*)\?$")
_QUOTED = re.compile(r"""((?<!\w)'[^']*'(?!\w))""")
"""The user's own text, which stays as it is."""
_ON_A_PAGE = {
    r'(?:as in|with) --target "[^"]*=\w+"': "under “Column of values” and “It holds”",
    r"with --target": "under “Column of values”",
    r"say --target \w+": "choose it under “It holds”",
    r"with --model": "under “Your models”",
    r"as in --[xyz] ": "as in ",
    r"with --([xyz])\b": r"under “Values of \1”",
    r"mine --values writes them": "download them from Mine",
    r"\bunder use\b": "under “Precursors to use”",
    r"\bthe ECC\b": "this analysis",
    r"the data set facts\b": "the atlas",
    r"(?<=predicts )'(?:[^']*=)?(\w+_\w+)'": r"\1",
    r"has no '(\w+_\w+)': choose": r"lacks \1: choose",
}


def _labelled(text: str) -> str:
    for name, option in wish_options().items():
        if "_" in name:
            text = re.sub(rf"\b{name}\b", f"“{option.label}”", text)
    return worded(text)


def plain(message: str) -> str:
    """A message that names the page's fields in place of options and keywords."""
    for words, instead in _ON_A_PAGE.items():
        message = re.sub(words, instead, message)
    parts = _QUOTED.split(message)
    parts[::2] = map(_labelled, parts[::2])
    return "".join(parts)


def plain_view(view: View) -> View:
    """The view with its lead, its warnings and its remarks in the page's words."""
    warnings = [plain(warning) for warning in view.warnings]
    remarks = [plain(remark) for remark in view.remarks]
    return replace(view, lead=plain(view.lead), warnings=warnings, remarks=remarks)


def split_offers(message: str) -> tuple[str, list[str]]:
    """A message without its closing "did you mean A or B?", and what that offers."""
    question = _QUESTION.search(message)
    return (message[: question.start()], question[1].split(" or ")) if question else (message, [])
