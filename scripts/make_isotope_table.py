"""Write src/lumiscout/chemistry/notation/isotopes.json, the natural isotopes' masses, from mendeleev."""

import json
from importlib.metadata import version
from pathlib import Path

from mendeleev.fetch import fetch_table

PATH = Path(__file__).parents[1] / "src/lumiscout/chemistry/notation/isotopes.json"


def main() -> None:
    symbols = fetch_table("elements").set_index("atomic_number").symbol
    natural = fetch_table("isotopes").query("abundance > 0").sort_values("abundance", ascending=False)
    source = f"mendeleev {version('mendeleev')}; g/mol by mass number, the most abundant first"
    lines = [f'"source": {json.dumps(source)}']
    for number, rows in natural.groupby("atomic_number"):
        masses = dict(zip(rows.mass_number.tolist(), rows.mass.round(5).tolist(), strict=True))
        lines.append(f'"{symbols[number]}": {json.dumps(masses)}')
    PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
