"""The quantities that lumiscout knows by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Target:
    """`name` is the column; `limits` bound what is physically possible; `aliases` are its other headers."""

    name: str
    label: str
    unit: str
    limits: tuple[float, float] = (float("-inf"), float("inf"))
    aliases: tuple[str, ...] = ()
    photon: bool = False
    """Whether it is a photon's energy, and so may be given in eV or in nm."""


TARGETS = {
    target.name: target
    for target in (
        Target("eu2_emission_nm", "Eu2+ emission peak", "nm", (300, 1400), ("eu2 peak", "eu emission"), True),
        Target("eu2_excitation_nm", "Eu2+ excitation peak", "nm", (150, 900), ("eu excitation",), True),
        Target("eu2_fwhm_nm", "Eu2+ band width", "nm", (1, 500)),
        Target("eu2_t50_k", "Eu2+ T50", "K", (4, 1500)),
        Target("eu2_light_yield_ph_mev", "Eu2+ light yield", "photons/MeV", (1, 300_000)),
        Target("eu2_probability", "chance that Eu is divalent", "", (0, 1), ("eu2 share", "valence")),
        Target("ce3_5d1_ev", "Ce3+ 4f→5d1 energy", "eV", (1.5, 6.12), ("5d1", "5d1 ce"), True),
        Target("ce3_emission_nm", "Ce3+ emission peak", "nm", (220, 1000), ("ce3 peak", "ce emission"), True),
        Target("ce3_t50_k", "Ce3+ T50", "K", (4, 1500)),
        Target("ce3_light_yield_ph_mev", "Ce3+ light yield", "photons/MeV", (1, 300_000)),
        Target("u_ev", "Coulomb energy U", "eV", (5.44, 8.3)),
        Target("pbe_gap_ev", "PBE gap", "eV", (0, 15), ("band gap pbe", "gap pbe")),
        Target("density_g_cm3", "density", "g/cm³", (0.4, 23), ("density",)),
    )
}
