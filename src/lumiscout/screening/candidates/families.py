"""The built-in structure families. Their windows of size enclose the members that are well known."""

import numpy as np

from lumiscout.screening.candidates.templates import Fillings, SizeWindow, Template

_EARTH = "Ca,Sr,Ba"
_RARE = "Y,La,Gd,Lu"
_ALKALI = "Li,Na,K,Rb,Cs"
_HALOGEN = "F,Cl,Br,I"
_TRIVALENT = "Al,Ga,Sc,In"
_TETRAVALENT = "Ti,Zr,Hf,Sn"


def _tolerance(low: float, high: float) -> SizeWindow:
    """Goldschmidt's factor of a perovskite, with A twelve-fold."""

    def factor(sites: Fillings) -> np.ndarray:
        anion = sites.radius("X")
        return (sites.radius("A", 12) + anion) / (np.sqrt(2) * (sites.radius("B") + anion))

    return SizeWindow(factor, low, high)


def _garnet_factor(sites: Fillings) -> np.ndarray:
    a, b, t = (sites.radius(*site) + 1.38 for site in (("A", 8), ("B", 6), ("T", 4)))
    return 1.5 * np.sqrt(np.maximum(b**2 - 4 / 9 * a**2, 0)) / t


def _radius(kind: str, coordination: int, low: float, high: float) -> SizeWindow:
    return SizeWindow(lambda sites: sites.radius(kind, coordination), low, high)


def _ratio(top: tuple[str, int], bottom: tuple[str, int], low: float, high: float) -> SizeWindow:
    return SizeWindow(lambda sites: sites.radius(*top) / sites.radius(*bottom), low, high)


def _alike(kind: str, ratio: float) -> SizeWindow:
    """The ions that share a kind of site differ in radius by this ratio at most."""
    return SizeWindow(lambda s: s.radii(kind).max(axis=1) / s.radii(kind).min(axis=1), 2 - ratio, ratio)


def _charge_step(kind: str, step: int) -> SizeWindow:
    return SizeWindow(lambda sites: np.ptp(sites.charges(kind), axis=1), -1, step)


def _parts(kind: str, ions: str, n: int = 2) -> str:
    """One kind of site, split into parts that are filled apart: A, A', A''."""
    return "; ".join(f"{kind}{chr(39) * primes}={ions}" for primes in range(n))


_OCTAHEDRON = _ratio(("B", 6), ("X", 6), 0.38, 0.9)
_TEMPLATES = (
    Template(
        "elpasolite",
        f"A2BB'X6; A=Na,K,Rb,Cs,Tl; B=Li,Na,K,Rb; B'=Al,Ga,In,Sc,Ce,{_RARE}; X={_HALOGEN}",
        (
            _tolerance(0.87, 1.09),
            SizeWindow(lambda s: s.radii("B")[:, 1] / s.radius("X"), 0.38, 0.9),
            SizeWindow(lambda s: s.radius("A") - s.radii("B")[:, 0], 0.1, 2),
        ),
    ),
    Template(
        "perovskite",
        f"ABX3; A=Na,K,Rb,Cs,Tl,{_EARTH},Ce,{_RARE}; B=Li,Mg,Zn,{_EARTH},Al,Ga,Sc,In,Y,Lu,Ti,Zr,Hf,Sn,Nb,Ta;"
        f"X=O,S2-,{_HALOGEN}",
        (
            _tolerance(0.84, 1.08),
            _OCTAHEDRON,
            # Only fluorides form the inverse type of BaLiF3.
            SizeWindow(lambda s: (s.charges("A") > s.charges("B"))[:, 0] * s.radius("X"), -1, 1.5),
        ),
    ),
    Template(
        "double-perovskite",
        f"A2BB'X6; A={_EARTH},Y,La,Gd; B=Li,Na,Mg,Ca,Sr,Zn,Al,Ga,Sc,In,{_RARE};"
        "B'=Ge,Ti,Zr,Hf,Sn,Nb,Ta,Sb5+,Mo,W,Te6+; X=O",
        (_tolerance(0.86, 1.07), _OCTAHEDRON),
        structure="perovskite",
    ),
    Template(
        "double-perovskite",
        f"AA'BB'X6; A=Li,Na,K,{_EARTH}; A'=Y,La,Gd; B=Mg,Zn; B'=Nb,Ta,Sb5+,W,Te6+; X=O",
        (_tolerance(0.86, 1.07),),
        structure="perovskite",
    ),
    Template(
        "garnet",
        f"A2A'BB'T2T'O12; {_parts('A', f'Mg,Ca,Sr,{_RARE}')}; {_parts('B', 'Mg,Al,Ga,Sc,Y,Lu,Zr,Hf')};"
        + _parts("T", "Al,Ga,Si,Ge"),
        (
            SizeWindow(_garnet_factor, 0.85, 1.27),
            _radius("A", 8, 0.88, 1.27),
            SizeWindow(lambda s: s.radius("A", 8) / s.radii("B").max(axis=1), 1.3, 2.12),
            _alike("A", 1.38),
            _alike("B", 1.41),
            _charge_step("B", 2),
        ),
        max_elements=5,
    ),
    Template(
        "apatite",
        f"A3A'A''(TO4)3X; A={_EARTH},{_RARE}; A'={_EARTH},{_RARE}; A''=Na,K,{_EARTH},{_RARE}; T=Si,Ge,P;"
        "X=O,N,F,Cl,Br",
        (_radius("A", 8, 0.99, 1.5), _alike("A", 1.36), _ratio(("X", 6), ("A", 8), 0.9, 1.63)),
        max_elements=6,
    ),
    Template(
        "orthosilicate",
        f"AA'TO4; {_parts('A', f'Li,Na,K,Mg,{_EARTH},Sc,{_RARE}')}; T=Si,Ge",
        (_radius("A", 6, 0.7, 1.5), _alike("A", 1.9)),
    ),
    Template(
        "melilite",
        f"AA'BTT'O7; {_parts('A', f'Na,{_EARTH},Y,La,Gd')}; B=Mg,Zn,Al,Ga; {_parts('T', 'Al,Ga,Si,Ge')}",
        (
            SizeWindow(lambda s: 3 * s.radius("A", 8) / (s.radius("B", 4) + 2 * s.radius("T", 4)), 2.3, 3.95),
            _alike("A", 1.32),
            _charge_step("A", 1),
        ),
        max_elements=5,
    ),
    Template(
        "ucr4c4",
        f"AA'T4T'2T''2X4X'2X''2; {_parts('A', f'{_ALKALI},{_EARTH}')}; {_parts('T', 'Li,Mg,Al,Ga,Si,Ge', 3)};"
        + _parts("X", "O,N", 3),
        (_radius("A", 8, 1.08, 1.65), _radius("T", 4, 0.42, 0.54), _charge_step("A", 0)),
        max_elements=5,
        reduced=True,
    ),
    Template(
        "oxyorthosilicate",
        f"AA'TO5; {_parts('A', f'Sc,{_RARE}')}; T=Si,Ge",
        (_alike("A", 1.21),),
    ),
    Template(
        "sr3sio5",
        f"A2A'TO4X; A={_EARTH}; A'={_EARTH},La,Gd; T=Al,Ga,Si,Ge; X=O,F",
        (_radius("A", 8, 1.15, 1.45), _alike("A", 1.32)),
    ),
    Template("pyrosilicate", f"AA'T2O7; {_parts('A', f'Sc,Ce,{_RARE}')}; T=Si,Ge", (_alike("A", 1.21),)),
    Template("pyrophosphate", f"AA'P2O7; {_parts('A', f'{_ALKALI},Mg,Zn,{_EARTH},Sc,{_RARE}')}"),
    Template("orthophosphate", f"ABPO4; A={_ALKALI}; B=Mg,{_EARTH}"),
    Template("eulytite", f"A3B(PO4)3; A={_EARTH}; B=Sc,{_RARE}"),
    Template("whitlockite", f"A9B(PO4)7; A=Ca,Sr; B=Al,Ga,Sc,In,{_RARE}"),
    Template(
        "tridymite",
        f"ATT'O4; A=Na,K,Rb,{_EARTH}; {_parts('T', 'Mg,Zn,Al,Ga,Si,Ge')}",
        (_ratio(("A", 8), ("T", 4), 2.35, 5),),
    ),
    Template("feldspar", f"AT2T'2O8; A={_EARTH}; T=Al,Ga; T'=Si,Ge"),
    Template("beta-alumina", "ABT10O17; A=Sr,Ba; B=Mg,Zn; T=Al,Ga"),
    Template("magnetoplumbite", "ABT11O19; A=Ca,Sr,La,Ce,Gd; B=Mg,Zn,Al,Ga; T=Al,Ga", max_elements=4),
    Template(
        "pyrochlore",
        f"A2B2O7; A={_RARE}; B=Ti,Zr,Hf,Sn",
        (_ratio(("A", 8), ("B", 6), 1.46, 1.78),),
    ),
    Template("sr2si5n8", f"A2T4T'X7X'; A={_EARTH}; T=Si; T'=Si,Al; X=N; X'=N,O"),
    Template(
        "caalsin3",
        "ATT'X2X'; A=Ca,Sr,La; T=Li,Mg,Al,Ga,Si; T'=Al,Si; X=N; X'=N,O",
        (_ratio(("A", 6), ("T", 4), 2.4, 4.2),),
    ),
    Template("srysi4n7", f"ABT3T'X6X'; A={_EARTH},La; B=Sc,Y,Gd,Lu; T=Si; T'=Si,Al; X=N; X'=N,O"),
    Template("thiogallate", f"AT2X4; A={_EARTH}; T=Al,Ga,In; X=S2-,Se2-"),
    Template(
        "klus2", f"ABX2; A=Na,K,Rb,Cs; B=Sc,{_RARE}; X=S2-,Se2-", (_ratio(("A", 6), ("B", 6), 1.05, 2.1),)
    ),
    Template("liyf4", f"ABF4; A=Li,Na,K; B={_RARE}"),
    Template("bay2f8", "AB2F8; A=Ba; B=Y,Gd,Lu"),
    Template("trihalide", f"AX3; A=Ce,{_RARE}; X={_HALOGEN}"),
    Template(
        "rbgd2br7", "AB2X7; A=K,Rb,Cs,Tl; B=Ce,Y,La,Gd; X=Cl,Br", (_ratio(("B", 7), ("X", 6), 0.49, 0.6),)
    ),
    Template(
        "cs3lu2i9", "A3B2X9; A=Rb,Cs; B=Sc,Y,Gd,Lu; X=Cl,Br,I", (_ratio(("B", 6), ("X", 6), 0.37, 0.5),)
    ),
    Template("colquiriite", "LiABF6; A=Ca,Sr; B=Al,Ga"),
    Template("matlockite", f"AXZ; A={_EARTH},{_RARE}; X=O,F; Z=Cl,Br,I", (_radius("A", 9, 1.0, 1.6),)),
    Template(
        "csba2i5",
        f"AB2X5; A=K,Rb,Cs,Tl; B={_EARTH}; X=Cl,Br,I",
        (_ratio(("A", 8), ("B", 8), 1.04, 1.3),),
    ),
    Template(
        "k2lacl5", f"A2BX5; A=K,Rb,Tl; B=Ce,Y,La,Gd; X={_HALOGEN}", (_ratio(("B", 7), ("X", 6), 0.48, 0.78),)
    ),
    Template("cs3labr6", f"A3BX6; A={_ALKALI}; B=Sc,Ce,{_RARE}; X=Cl,Br,I"),
    Template(
        "cs4sri6",
        f"A4BX6; A=K,Rb,Cs,Tl; B=Mg,{_EARTH}; X=Cl,Br,I",
        (_ratio(("B", 6), ("X", 6), 0.39, 0.66), _ratio(("A", 6), ("B", 6), 1.25, 2.2)),
    ),
    Template(
        "spinel",
        f"ABB'O4; A=Mg,Zn; {_parts('B', 'Mg,Zn,Al,Ga,In,Ti,Sn')}",
        max_elements=4,
    ),
    Template("spinel", "LiB5O8; B=Al,Ga"),
    Template("spinel", "Li2AB3O8; A=Mg,Zn; B=Ge,Ti"),
    Template(
        "pyroxene",
        f"ABTT'O6; A=Li,Na,Mg,Ca; B=Mg,Zn,{_TRIVALENT}; T=Al,Ga,Si,Ge; T'=Si,Ge",
        (SizeWindow(lambda s: s.radius("A") - s.radius("B"), -0.05, 0.5), _alike("T", 1.56)),
        max_elements=5,
        reduced=True,
    ),
    Template(
        "langasite",
        f"A3BT3T'T''O14; A={_EARTH},La; B=Al,Ga,Ge,{_TETRAVALENT},Nb,Ta,Sb5+; T=Al,Ga;"
        "T'=Al,Ga,Si,Ge; T''=Ga,Si,Ge",
        max_elements=5,
    ),
    Template("langasite", "A3B2Ge4O14; A=Ca,Sr,Ba; B=Al,Ga"),
    Template("k2nif4", f"AA'BO4; A={_EARTH}; A'=Y,La,Gd; B={_TRIVALENT}", (_alike("A", 1.32),)),
    Template("benitoite", f"ABT3O9; A=Sr,Ba; B=Ge,{_TETRAVALENT}; T=Si,Ge"),
    Template("wadeite", f"A2BT3O9; A=K,Rb,Cs; B=Ge,{_TETRAVALENT}; T=Si,Ge"),
    Template("olivine", "ABTO4; A=Li,Na,Mg; B=Mg,Sc,In; T=Si,Ge"),
    Template("nasicon", f"A3B2(PO4)3; A=Li,Na,K; B={_TRIVALENT}"),
    Template(
        "langbeinite",
        f"AA'BB'(PO4)3; A=K,Rb,Cs; A'=K,Rb,Cs,Sr,Ba; B={_TRIVALENT}; B'={_TRIVALENT},{_TETRAVALENT}",
        (_alike("A", 1.18),),
        max_elements=5,
    ),
    Template("pyrophosphate", f"ABP2O7; A={_ALKALI}; B=Al,Ga,In"),
    Template("metaphosphate", f"B(PO3)3; B={_TRIVALENT}"),
    Template("calcite", f"MBO3; M={_TRIVALENT},Lu"),
    Template("huntite", f"AM3(BO3)4; A={_RARE}; M=Al,Ga,Sc"),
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
