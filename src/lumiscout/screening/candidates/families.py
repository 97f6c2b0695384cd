"""The built-in structure families: which members of which structure types a screen makes up.

A family of one type takes that type's usual ions and its limits of size, and says here only where it
differs. The other families span several types. All windows of size enclose the members that are well known.
"""

import re
from functools import partial
from typing import Any

import numpy as np

from lumiscout.chemistry.elements import NUMBER, species_name
from lumiscout.chemistry.lattice.sizes import measure_size
from lumiscout.chemistry.lattice.structure_types import type_of_example
from lumiscout.screening.candidates.templates import SizeWindow, Template

_EARTH = "Ca,Sr,Ba"
_RARE = "Y,La,Gd,Lu"
_ALKALI = "Li,Na,K,Rb,Cs"
_HALOGEN = "F,Cl,Br,I"
_TRIVALENT = "Al,Ga,Sc,In"
_TETRAVALENT = "Ti,Zr,Hf,Sn"
_SITE_NAME = re.compile(r"[A-Z](?![a-z])'*")

Limits = dict[str, tuple[float, float]]
"""By a measure of `lumiscout.chemistry.lattice.sizes`, its range."""


def _size(measure: str, low: float, high: float) -> SizeWindow:
    return SizeWindow(partial(measure_size, measure), low, high)


def _alike(kind: str, ratio: float) -> SizeWindow:
    """The ions that share a kind of site differ in radius by this ratio at most."""
    return SizeWindow(lambda s: s.radii(kind).max(axis=1) / s.radii(kind).min(axis=1), 2 - ratio, ratio)


def _charge_step(kind: str, step: int) -> SizeWindow:
    return SizeWindow(lambda sites: np.ptp(sites.charges(kind), axis=1), -1, step)


def _parts(kind: str, ions: str, n: int = 2) -> str:
    """One kind of site, split into parts that are filled apart: A, A', A''."""
    return "; ".join(f"{kind}{chr(39) * primes}={ions}" for primes in range(n))


def _of_type(
    name: str,
    example: str,
    text: str,
    *windows: SizeWindow,
    limits: Limits | None = None,
    **options: Any,
) -> Template:
    """A family of the structure type that has this `example`.

    A site of the formula for which `text` lists no ions has the usual ones of the type's site of that label,
    or else of that label without its primes. `limits` replace those of the type, measure by measure.
    """
    structure_type = type_of_example(example)
    sites = {site.label: site for site in structure_type.sites}
    formula = text.partition(";")[0]
    for label in dict.fromkeys(_SITE_NAME.findall(formula)):
        site = sites.get(label) or sites.get(label.rstrip("'"))
        if site and not re.search(rf"[; ]{label}=", text):
            ions = [species_name(NUMBER[symbol], charge) for symbol, charge in site.usual_ions]
            text += f"; {label}={','.join(ions)}"
    ranges = {**structure_type.limits, **(limits or {})}
    sizes = [_size(measure, low, high) for measure, (low, high) in ranges.items()]
    return Template(name, text, (*sizes, *windows), **options)


_OCTAHEDRON = _size("B6/X6", 0.38, 0.9)
_TEMPLATES = (
    _of_type(
        "elpasolite",
        "Cs2NaYCl6",
        "A2BB'X6",
        SizeWindow(lambda s: s.radii("B")[:, 1] / s.radius("X"), 0.38, 0.9),
        SizeWindow(lambda s: s.radius("A") - s.radii("B")[:, 0], 0.1, 2),
        limits={"tolerance": (0.87, 1.09)},
    ),
    Template(
        "perovskite",
        f"ABX3; A=Na,K,Rb,Cs,Tl,{_EARTH},Ce,{_RARE}; B=Li,Mg,Zn,{_EARTH},Al,Ga,Sc,In,Y,Lu,Ti,Zr,Hf,Sn,Nb,Ta;"
        f"X=O,S2-,{_HALOGEN}",
        (
            _size("tolerance", 0.84, 1.08),
            _OCTAHEDRON,
            # Only fluorides form the inverse type of BaLiF3.
            SizeWindow(lambda s: (s.charges("A") > s.charges("B"))[:, 0] * s.radius("X"), -1, 1.5),
        ),
    ),
    Template(
        "double-perovskite",
        f"A2BB'X6; A={_EARTH},Y,La,Gd; B=Li,Na,Mg,Ca,Sr,Zn,Al,Ga,Sc,In,{_RARE};"
        "B'=Ge,Ti,Zr,Hf,Sn,Nb,Ta,Sb5+,Mo,W,Te6+; X=O",
        (_size("tolerance", 0.86, 1.07), _OCTAHEDRON),
        structure="perovskite",
    ),
    Template(
        "double-perovskite",
        f"AA'BB'X6; A=Li,Na,K,{_EARTH}; A'=Y,La,Gd; B=Mg,Zn; B'=Nb,Ta,Sb5+,W,Te6+; X=O",
        (_size("tolerance", 0.86, 1.07),),
        structure="perovskite",
    ),
    _of_type(
        "garnet",
        "Y3Al5O12",
        "A2A'BB'T2T'O12",
        SizeWindow(lambda s: s.radius("A", 8) / s.radii("B").max(axis=1), 1.3, 2.12),
        _alike("A", 1.38),
        _alike("B", 1.41),
        _charge_step("B", 2),
        limits={"garnet_factor": (0.85, 1.27)},
        max_elements=5,
    ),
    _of_type(
        "apatite",
        "Ca5(PO4)3F",
        f"A3A'A''(TO4)3X; A''=Na,K,{_EARTH},{_RARE}; X=O,N,F,Cl,Br",
        _alike("A", 1.36),
        _size("X6/A8", 0.9, 1.63),
        max_elements=6,
    ),
    Template(
        "orthosilicate",
        f"AA'TO4; {_parts('A', f'Li,Na,K,Mg,{_EARTH},Sc,{_RARE}')}; T=Si,Ge",
        (_size("A6", 0.7, 1.5), _alike("A", 1.9)),
    ),
    _of_type(
        "melilite",
        "Ca2MgSi2O7",
        "AA'BTT'O7",
        _alike("A", 1.32),
        _charge_step("A", 1),
        limits={"melilite_factor": (2.3, 3.95)},
        max_elements=5,
    ),
    _of_type(
        "ucr4c4",
        "SrMg2Al2N4",
        f"AA'T4T'2T''2X4X'2X''2; {_parts('A', f'{_ALKALI},{_EARTH}')}",
        _charge_step("A", 0),
        max_elements=5,
        reduced=True,
    ),
    Template("oxyorthosilicate", f"AA'TO5; {_parts('A', f'Sc,{_RARE}')}; T=Si,Ge", (_alike("A", 1.21),)),
    _of_type("sr3sio5", "Sr3AlO4F", f"A2A'TO4Z; A'={_EARTH},La,Gd", _alike("A", 1.32)),
    Template("pyrosilicate", f"AA'T2O7; {_parts('A', f'Sc,Ce,{_RARE}')}; T=Si,Ge", (_alike("A", 1.21),)),
    Template("pyrophosphate", f"AA'P2O7; {_parts('A', f'{_ALKALI},Mg,Zn,{_EARTH},Sc,{_RARE}')}"),
    Template("orthophosphate", f"ABPO4; A={_ALKALI}; B=Mg,{_EARTH}"),
    _of_type("eulytite", "Sr3Y(PO4)3", "A3B(PO4)3"),
    _of_type("whitlockite", "Ca9Y(PO4)7", "A9B(PO4)7"),
    _of_type("tridymite", "SrAl2O4", "ATT'O4"),
    _of_type("feldspar", "CaAl2Si2O8", "AT2T'2O8; T'=Si,Ge"),
    _of_type("beta-alumina", "BaMgAl10O17", "ABT10O17"),
    _of_type("magnetoplumbite", "SrAl12O19", "ABT11O19; B=Mg,Zn,Al,Ga", max_elements=4),
    _of_type("pyrochlore", "Y2Ti2O7", "A2B2O7"),
    _of_type("sr2si5n8", "Sr2Si5N8", "A2T4T'X7X'; T=Si; X'=N,O"),
    _of_type(
        "caalsin3", "CaAlSiN3", "ATT'X2X'; T=Li,Mg,Al,Ga,Si; T'=Al,Si; X'=N,O", _size("A6/T4", 2.4, 4.2)
    ),
    _of_type("srysi4n7", "SrYSi4N7", "ABT3T'X6X'; T=Si; X'=N,O"),
    Template("thiogallate", f"AT2X4; A={_EARTH}; T=Al,Ga,In; X=S2-,Se2-"),
    _of_type("klus2", "KLuS2", "ABX2"),
    Template("liyf4", f"ABF4; A=Li,Na,K; B={_RARE}"),
    Template("bay2f8", "AB2F8; A=Ba; B=Y,Gd,Lu"),
    Template("trihalide", f"AX3; A=Ce,{_RARE}; X={_HALOGEN}"),
    Template("rbgd2br7", "AB2X7; A=K,Rb,Cs,Tl; B=Ce,Y,La,Gd; X=Cl,Br", (_size("B7/X6", 0.49, 0.6),)),
    _of_type("cs3lu2i9", "Cs3Lu2I9", "A3B2X9", limits={"B6/X6": (0.37, 0.5)}),
    _of_type("colquiriite", "LiCaAlF6", "LiABF6"),
    _of_type("matlockite", "BaFCl", "AXZ"),
    _of_type("csba2i5", "CsBa2I5", "AB2X5"),
    _of_type("k2lacl5", "K2LaCl5", f"A2BX5; X={_HALOGEN}"),
    Template("cs3labr6", f"A3BX6; A={_ALKALI}; B=Sc,Ce,{_RARE}; X=Cl,Br,I"),
    _of_type("cs4sri6", "Cs4SrI6", "A4BX6"),
    _of_type("spinel", "MgAl2O4", "ABB'O4", max_elements=4),
    Template("spinel", "LiB5O8; B=Al,Ga"),
    Template("spinel", "Li2AB3O8; A=Mg,Zn; B=Ge,Ti"),
    _of_type(
        "pyroxene",
        "NaScSi2O6",
        "ABTT'O6; A=Li,Na,Mg,Ca; T=Al,Ga,Si,Ge",
        SizeWindow(lambda s: s.radius("A") - s.radius("B"), -0.05, 0.5),
        _alike("T", 1.56),
        max_elements=5,
        reduced=True,
    ),
    _of_type(
        "langasite", "La3Ga5SiO14", "A3BT3T'T''O14; T=Al,Ga; T'=Al,Ga,Si,Ge; T''=Ga,Si,Ge", max_elements=5
    ),
    Template("langasite", "A3B2Ge4O14; A=Ca,Sr,Ba; B=Al,Ga"),
    Template("k2nif4", f"AA'BO4; A={_EARTH}; A'=Y,La,Gd; B={_TRIVALENT}", (_alike("A", 1.32),)),
    _of_type("benitoite", "BaZrSi3O9", "ABT3O9"),
    _of_type("wadeite", "K2ZrSi3O9", "A2BT3O9"),
    _of_type("olivine", "Mg2SiO4", "ABTO4"),
    _of_type("nasicon", "Na3Sc2(PO4)3", "A3B2(PO4)3; A=Li,Na,K"),
    Template(
        "langbeinite",
        f"AA'BB'(PO4)3; A=K,Rb,Cs; A'=K,Rb,Cs,Sr,Ba; B={_TRIVALENT}; B'={_TRIVALENT},{_TETRAVALENT}",
        (_alike("A", 1.18),),
        max_elements=5,
    ),
    Template("pyrophosphate", f"ABP2O7; A={_ALKALI}; B=Al,Ga,In"),
    _of_type("metaphosphate", "Sc(PO3)3", "B(PO3)3"),
    Template("calcite", f"MBO3; M={_TRIVALENT},Lu"),
    _of_type("huntite", "YAl3(BO3)4", "AM3(BO3)4"),
    Template("a2mf6", f"AA'MF6; {_parts('A', _ALKALI)}; M=Si,Ge,{_TETRAVALENT}", (_alike("A", 1.36),)),
    Template("a3mf6", f"A3MF6; A={_ALKALI}; M={_TRIVALENT}"),
)
FAMILIES = {t.name: [other for other in _TEMPLATES if other.name == t.name] for t in _TEMPLATES}
_PHOSPHATES = "nasicon langbeinite pyrophosphate metaphosphate whitlockite"
GROUPS = {
    "gallate": (
        "Ga",
        "spinel garnet magnetoplumbite beta-alumina langasite k2nif4 perovskite double-perovskite",
    ),
    "germanate": ("Ge", "garnet pyroxene olivine langasite benitoite wadeite spinel double-perovskite"),
    "scandium-phosphate": ("Sc", _PHOSPHATES),
    "indium-phosphate": ("In", _PHOSPHATES),
    "scandium-borate": ("Sc", "calcite huntite"),
    "indium-borate": ("In", "calcite huntite"),
    "borate": ("B", "calcite huntite"),
}
"""The members of some families with octahedral sites that have an element."""
