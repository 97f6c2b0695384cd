"""The options for values that a user has measured, which take the place of estimates."""

from functools import partial

from lumiscout.declarations.option import Option

_GROUP = "Known values (the rest is estimated)"


def _possible(quantity: str, text: str) -> str:
    from lumiscout.inputs.given import read_options

    read_options({quantity: text})
    return text


def _energy(name: str, label: str, help: str, metavar: str = "EV") -> Option:
    check = partial(_possible, f"{name}_ev")
    return Option(name, str, label, help, unit="eV", read=check, metavar=metavar, group=_GROUP)


ENERGIES = (
    _energy("u", "Coulomb energy U", "Coulomb energy U, from Eu3+ 4f up to Eu2+ 4f."),
    _energy("centroid_shift", "Centroid shift", "Ce3+ centroid shift, which gives U."),
    _energy("redshift", "Redshift", "Ce3+ redshift D."),
    _energy("ce3_5d1", "Ce3+ 4f→5d1 energy", "Lowest Ce3+ excitation band, which gives D.", "EV|NM"),
    _energy("ct", "Eu3+ charge-transfer energy", "Eu3+ charge-transfer band: 5.42 or 229nm.", "EV|NM"),
    _energy("exciton", "Exciton energy", "Host exciton: 7.1 or 175nm.", "EV|NM"),
    _energy("pbe_gap", "PBE gap", "Gap computed with PBE."),
    _energy("vbm", "Valence band top", "Valence band top against vacuum (negative)."),
    _energy("cbm", "Conduction band bottom", "Conduction band bottom against vacuum."),
)
"""Each is the quantity of its name with `_ev` added."""
BANDS = (
    Option("t2", str, "⁴T₂ band", "⁴T₂ excitation band of Cr3+ or Mn4+.", unit="nm", group=_GROUP),
    Option("t1", str, "⁴T₁ band", "Its ⁴T₁ excitation band.", unit="nm", group=_GROUP),
    Option("line", str, "²E line", "Its ²E line (the R line).", unit="nm", group=_GROUP),
)
"""Which quantity each is depends on the ion that the host is doped with."""
GIVEN = (*ENERGIES, *BANDS)


def take_given(values: dict[str, str]) -> dict[str, str]:
    """Take the measured values out of a command's values. They are named as `predict` takes them."""
    energies = {f"{option.name}_ev": values.pop(option.name) for option in ENERGIES if option.name in values}
    bands = {option.name: values.pop(option.name) for option in BANDS if option.name in values}
    return energies | bands
