"""LaTeX, as titles and abstracts have it, turned into the characters that it prints.

A command that is not listed here prints nothing, and its argument stays: `\\textsubscript{2}` is 2. A full
converter such as pylatexenc parses every text, which a corpus of a million abstracts cannot afford.
"""

import re
import unicodedata

_COMMANDS_BY_SIGN = {
    "<": "textless less lt",
    ">": "textgreater greater gt",
    "≤": "le leq leqslant lesssim",
    "≥": "ge geq geqslant gtrsim",
    "∼": "sim thicksim textasciitilde texttildelow",
    "≈": "approx simeq cong thickapprox",
    "±": "pm textpm",
    "×": "times texttimes",
    "·": "cdot bullet textperiodcentered textbullet",
    "°": "circ deg degree textdegree",
    "°C": "celsius textcelsius degreeCelsius",
    "+": "plus textplus",
    "-": "minus textminus textendash",
    "—": "textemdash",
    "→": "to rightarrow textrightarrow",
    ":": "colon",
    "/": "slash per",
    "%": "% percent textpercent",
    "&": "&",
    "#": "#",
    "Å": "AA angstrom",
    # The units of siunitx.
    "p": "pico",
    "n": "nano",
    "μ": "micro",
    "m": "milli meter metre",
    "s": "second",
    "K": "kelvin",
    "eV": "electronvolt eV",
    "nm": "nm",
    "ns": "ns",
    "μs": "us",
    "ms": "ms",
}
_GREEK_LETTERS = "αβγδεζηθκλμνπρστφχψω"
_MARK = re.compile(r"\\(?:([A-Za-z]{1,20}) ?|([^A-Za-z]))|[${}^_]")
_TWO_ARGUMENTS = re.compile(r"\\([dt]?frac|(?:SI|qty|num)range) ?\{([^{}]{1,20})\} ?\{([^{}]{1,20})\}")


def _signs_by_command() -> dict[str, str]:
    signs = {" ": " ", "\\": " "}
    for sign, commands in _COMMANDS_BY_SIGN.items():
        for command in commands.split():
            signs[command] = sign
    for letter in _GREEK_LETTERS:
        name = unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
        for style in ("", "text", "up", "var"):
            signs[style + name] = letter
            signs[style + name.capitalize()] = letter.upper()
    return signs


_SIGNS = _signs_by_command()


def may_hold_latex(text: str) -> bool:
    """Tell quickly whether a text has any of LaTeX's special characters."""
    return "\\" in text or "_" in text or "{" in text or "^" in text or "$" in text


def _fraction_or_range(command: re.Match[str]) -> str:
    name, first, second = command.groups()
    link = "/" if name.endswith("frac") else "-"
    return first + link + second


def _sign(mark: re.Match[str]) -> str:
    return _SIGNS.get(mark[1] or mark[2], "")


def without_latex(text: str) -> str:
    r"""Give the text as LaTeX would print it.

    >>> without_latex(r"Sr$_2$SiO$_4$ decays in 1.2~$\mu$s")
    'Sr2SiO4 decays in 1.2 μs'
    """
    text = _TWO_ARGUMENTS.sub(_fraction_or_range, text)
    text = _MARK.sub(_sign, text)
    return text.replace("~", " ")
