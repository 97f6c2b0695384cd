from lumiscout.chemistry.classes import HostClasses
from lumiscout.chemistry.elements import SYMBOLS

EXPECTED = {
    "Y3Al5O12": "O - Al Y - -",
    "Ca5(PO4)3F": "O F P - Ca -",
    "Cs2LiYCl6": "Cl - - Y - Cs",
    "CaAl2Si2O8": "O - Si Al Ca -",
    "BaSi2O2N2": "O N Si - Ba -",
    "BaSO4": "O - S - Ba -",
    "BaS": "S - - - Ba -",
    "LaOBr": "O Br - La - -",
}


def test_classes():
    codes = HostClasses().fit_transform(list(EXPECTED))
    assert [" ".join(SYMBOLS[z] or "-" for z in row) for row in codes] == list(EXPECTED.values())


def test_spelling_does_not_matter():
    first, second = HostClasses().transform(["CaMgSi2O6", "Si4O12Mg2Ca2"])
    assert first.tolist() == second.tolist()
