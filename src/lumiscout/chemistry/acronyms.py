"""The field's acronyms, and the family names that stand for no single formula."""

import re

ACRONYMS = {
    "YAG": "Y3Al5O12",
    "LuAG": "Lu3Al5O12",
    "GdAG": "Gd3Al5O12",
    "TAG": "Tb3Al5O12",
    "TbAG": "Tb3Al5O12",
    "YGG": "Y3Ga5O12",
    "LuGG": "Lu3Ga5O12",
    "GGG": "Gd3Ga5O12",
    "GAGG": "Gd3Al2Ga3O12",
    "GGAG": "Gd3Al2Ga3O12",
    "YAGG": "Y3Al2Ga3O12",
    "GSAG": "Gd3Sc2Al3O12",
    "GSGG": "Gd3Sc2Ga3O12",
    "YSAG": "Y3Sc2Al3O12",
    "YSGG": "Y3Sc2Ga3O12",
    "YAP": "YAlO3",
    "LuAP": "LuAlO3",
    "GdAP": "GdAlO3",
    "YAM": "Y4Al2O9",
    "YAB": "YAl3(BO3)4",
    "LSO": "Lu2SiO5",
    "YSO": "Y2SiO5",
    "GSO": "Gd2SiO5",
    "LYSO": "Lu1.8Y0.2SiO5",
    "LPS": "Lu2Si2O7",
    "GPS": "Gd2Si2O7",
    "YPS": "Y2Si2O7",
    "GOS": "Gd2O2S",
    "BGO": "Bi4Ge3O12",
    "PWO": "PbWO4",
    "BAM": "BaMgAl10O17",
    "SAM": "SrMgAl10O17",
    "CASN": "CaAlSiN3",
    "SCASN": "(Sr,Ca)AlSiN3",
    "SLA": "SrLiAl3N4",
    "SALON": "SrLi2Al2O2N2",
    "LSN": "La3Si6N11",
    "BOSE": "(Ba,Sr)2SiO4",
    "KSF": "K2SiF6",
    "YLF": "LiYF4",
    "LiCAF": "LiCaAlF6",
    "LiSAF": "LiSrAlF6",
    "CLYC": "Cs2LiYCl6",
    "CLYB": "Cs2LiYBr6",
    "CLLB": "Cs2LiLaBr6",
    "CLLC": "Cs2LiLaCl6",
    "TLYC": "Tl2LiYCl6",
}

FAMILY_NAME = re.compile(r"(?<![A-Z][a-z])(?:SiAlON|[Ss]ialon|SIALON|AlON|SiON)(?![ ]?[0-9.xyz])(?![A-Za-z])")
"""Written like a formula, but the name of a whole solid-solution series."""
_LIKE_A_HYDRATE = re.compile(r"\.[0-9]+H2O$")


def unmistakable(formula: str) -> str:
    """A plain formula, respelt if it would read as something else: KSiON as KSiNO, and YSO as YSO1."""
    if "ON" in formula:
        formula = FAMILY_NAME.sub(lambda name: name[0][:-2] + "NO", formula)
    if formula in ACRONYMS or (formula.endswith("H2O") and _LIKE_A_HYDRATE.search(formula)):
        return formula + "1"
    return formula
