"""Write src/lumiscout/chemistry/elements.json from mendeleev and pymatgen.

Every value that neither library has is filled by a stated rule and listed under "filled".
"""

import json
from importlib.metadata import version
from pathlib import Path

import pandas as pd
from mendeleev.econf import ElectronicConfiguration
from mendeleev.fetch import fetch_table
from pymatgen.core import Element

LAST = 103
COLUMNS = {
    "period": "period",
    "group": "group_id",
    "mass": "atomic_weight",
    "empirical_radius": "atomic_radius",
    "atomic_radius": "atomic_radius_rahm",
    "covalent_radius": "covalent_radius_pyykko",
    "vdw_radius": "vdw_radius",
    "electronegativity": "en_pauling",
    "electron_affinity": "electron_affinity",
    "mendeleev_number": "mendeleev_number",
    "pettifor_number": "pettifor_number",
    "polarizability": "dipole_polarizability",
}
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV"]
CAPACITY = {"s": 2, "p": 6, "d": 10, "f": 14}


def shannon(symbol: str) -> dict[str, dict[int, float]]:
    """Ionic radii by charge and coordination number; high spin, and no square or pyramidal sites."""
    return {
        charge: {
            ROMAN.index(site) + 1: (spins.get("High Spin") or next(iter(spins.values())))["ionic_radius"]
            for site, spins in sites.items()
            if site in ROMAN
        }
        for charge, sites in (Element(symbol).data.get("Shannon radii") or {}).items()
        if charge
    }


def valence(configuration: str) -> dict[str, int]:
    """Filled and unfilled states of the shells outside the noble-gas core."""
    outer = ElectronicConfiguration(configuration.split("]")[-1].strip()).conf
    filled = {shell: sum(n for (_, kind), n in outer.items() if kind == shell) for shell in CAPACITY}
    unfilled = {shell: CAPACITY[shell] - n if n else 0 for shell, n in filled.items()}
    return {
        f"{name}_{shell}": count
        for name, counts in (("filled", filled), ("unfilled", unfilled))
        for shell, count in {**counts, "all": sum(counts.values())}.items()
    }


def main() -> None:
    source = fetch_table("elements").set_index("atomic_number").loc[1:LAST]
    table = source[list(COLUMNS.values())].set_axis(list(COLUMNS), axis=1).astype(float)
    table.insert(0, "number", table.index)
    filled = []

    def fill(column: str, values: pd.Series | float, rule: str) -> None:
        before = table[column].isna()
        table[column] = table[column].fillna(values)
        symbols = source.symbol[before & table[column].notna()].tolist()
        filled.append({"property": column, "rule": rule, "elements": symbols})

    fill("group", 3.0, "the f block counts as group 3")
    pauling = pd.Series({z: Element.from_Z(z).data.get("X") for z in table.index}, dtype=float)
    fill("electronegativity", pauling, "pymatgen's Pauling value")
    fill("electronegativity", source.en_allen * 0.169, "Allen's value on the Pauling scale")
    table["electron_affinity"] = table["electron_affinity"].mask(table["electron_affinity"] < 0)
    fill("electron_affinity", 0.0, "0 where the anion is unbound or no value is known")
    fill("empirical_radius", table["covalent_radius"], "the covalent radius")
    fill("atomic_radius", table["atomic_radius"].ffill(), "the value of the element before")
    energies = fetch_table("ionizationenergies").pivot_table(
        "ionization_energy", "atomic_number", "ion_charge"
    )
    table["ionisation_energy"] = energies[0]
    table = table.join(pd.DataFrame([valence(c) for c in source.electronic_configuration], table.index))
    assert table.notna().all(axis=None)
    content = {
        "sources": {name: version(name) for name in ("mendeleev", "pymatgen-core")},
        "filled": filled,
        "symbols": source.symbol.tolist(),
        "names": source["name"].tolist(),
        "properties": table.round(4).to_dict("list"),
        "ionisation_energies": [energies.loc[z].iloc[:8].dropna().round(3).tolist() for z in table.index],
        "shannon_radii": [shannon(symbol) for symbol in source.symbol],
    }
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items())
    path = Path(__file__).parents[1] / "src/lumiscout/chemistry/elements.json"
    path.write_text(f"{{\n{lines}\n}}\n")


if __name__ == "__main__":
    main()
