import numpy as np
import pytest

from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse


def values(definition):
    return [p.composition.get("Ba", 0) for p in parse(f"Sr2-xBaxSiO4:Eu2+ ({definition})")]


@pytest.mark.parametrize(
    "definition",
    [
        "x = 0:2:0.25",
        "x=0 : 2 : 1/4",
        "x = 0–2, step 0.25",
        "x = 0-2 (step size 0.25)",
        "x = 0 to 2 in steps of 0.25",
        "x = from 0 to 2 with an interval of 0.25",
        "x = 0..2 by 0.25",
        "x = 0-2 in 0.25 increments",
        "x = 0-2; Δx = 0.25",
        "0 ≤ x ≤ 2, step = 0.25",
        "x = 0(0.25)2",
        "x = 0, 0.25, …, 2",
        "x = 0-100%, step 12.5%",
        "x = 0:1:0.25, 1.25, 1.5:2:0.25",
    ],
)
def test_a_range_with_a_step(definition):
    assert values(definition) == pytest.approx(np.linspace(0, 2, 9))


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("x = 0-2", [0, 2]),
        ("x = 0:0.3:0.1", [0, 0.1, 0.2, 0.3]),
        ("x = 0:1:0.4", [0, 0.4, 0.8]),
        ("x = 1:0:0.5", [1, 0.5, 0]),
        ("x = 1/3 and 2/3", [1 / 3, 2 / 3]),
        ("x = 0,25; 0,5", [0.25, 0.5]),
        ("x=0,0.5,1", [0, 0.5, 1]),
    ],
)
def test_other_values(definition, expected):
    assert values(definition) == pytest.approx(expected)


def test_negative_values_and_decimal_meanings():
    assert [p.host for p in parse("Sr1+xAl2O4+x (-0.1 ≤ x ≤ 0.1)")] == ["Sr0.9Al2O3.9", "Sr1.1Al2O4.1"]
    assert [p.host for p in parse("M2SiO4 (M = Ca0.5Sr0.5, Ba)")] == ["CaSrSiO4", "Ba2SiO4"]


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("x = 0:0.25:2", "write FROM:TO:STEP"),
        ("x = 0:2:0", "write FROM:TO:STEP"),
        ("x = 0:2:1e-12", "256 values"),
        ("x = 0.1 at 1200 C", "no value or range.*▸at"),
        ("x = 0.1, y = 2x", "no value or range"),
    ],
)
def test_errors_name_the_cause(definition, message):
    with pytest.raises(NotationError, match=message):
        values(definition)
