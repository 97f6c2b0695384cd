"""How well the miner reads printed notations and recipe targets, and how often it errs in abstracts.

Needs the public data, $LUMISCOUT_SAMPLES and $LUMISCOUT_PEERS. All labels are model-labelled.
"""

import hashlib
import json
import os
import random
import re
from pathlib import Path

import pandas as pd
from mining.peer import text2chem

import lumiscout
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS
from lumiscout.chemistry.notation.formula import FormulaParser, composition
from lumiscout.datasets.valence import RECIPES, load_recipes
from lumiscout.mining.finder import find_mentions

HERE = Path(__file__).parent
SEED = 803067406
TOLERANCE = 0.05
"""A host is right if it has the label's elements, each within this amount."""

Reading = tuple[list[dict[str, float]], set[str]]


def cases() -> None:
    right = found = wanted = 0
    for line in (HERE.parent / "tests/mining/notations.jsonl").read_text("utf-8").splitlines():
        case = json.loads(line)
        truth = {(host, ion) for host in case["hosts"] for ion in case["activators"]}
        truth -= set(map(tuple, case.get("except", ())))
        pairs = {(m.host, m.activator) for m in find_mentions(case["text"]) if m.host}
        right = right + len(truth & pairs)
        found = found + len(pairs)
        wanted = wanted + len(truth)
    print("| printed notations | pairs | precision | recall |\n|---|---|---|---|")
    print(f"| lumiscout | {wanted} | {right / found:.1%} | {right / wanted:.1%} |\n")


def elements(formula: str) -> dict[str, float]:
    return composition(FormulaParser(formula).parse())


def ours(string: str) -> Reading:
    mentions = [m for m in find_mentions(string) if m.host and m.activator.startswith("Eu")]
    return [*map(elements, {m.host for m in mentions})], {m.activator for m in mentions}


def theirs(parsed: dict | None, label: list[dict[str, float]]) -> Reading:
    """text2chem does not fold dopants back, so it is given the benefit: they fill the label's deficits."""
    if not parsed or len(parsed["composition"]) != 1:
        return [], set()
    written = parsed["composition"][0]["elements"]
    try:
        host = {
            s: FormulaParser(re.sub("[a-z]", "x", n).replace("*", "")).parse_amount()
            for s, n in written.items()
        }
    except NotationError:
        return [], set()
    ions = {match[0] for text in parsed["additives"] if (match := re.search(r"Eu(?:[23]\+)?", text))}
    if not ions and not (host.get("Eu", 1) < 0.5):
        return [], set()
    target = label[0] if label else {}
    spare = 1.5 * sum(host.pop(s) for s in ACTIVATOR_ELEMENTS & host.keys() - target.keys())
    for symbol in host.keys() & target.keys():
        if 0 < target[symbol] - host[symbol] <= spare + TOLERANCE:
            host[symbol] = target[symbol]
    return [{symbol: n for symbol, n in host.items() if n}], ions or {"Eu"}


def same_hosts(found: list[dict[str, float]], label: list[dict[str, float]]) -> bool:
    def same(a: dict[str, float], b: dict[str, float]) -> bool:
        return a.keys() == b.keys() and all(abs(a[symbol] - b[symbol]) <= TOLERANCE for symbol in a)

    return len(found) == len(label) and all(any(same(a, b) for a in found) for b in label)


def recipes() -> None:
    """The label is the undoped host with variables at zero, or empty if no one Eu-doped formula is given."""
    targets = {t for name in RECIPES for t in load_recipes(name).frame.target if re.search("Eu(?!r)", t)}
    strings = random.Random(SEED).sample(sorted(targets), 200)
    labels = pd.read_csv(HERE / "mining/recipe_labels.csv", dtype=str, keep_default_na=False)
    assert [hashlib.sha256(s.encode()).hexdigest()[:12] for s in strings] == labels.sha256.tolist()
    hosts = [[*map(elements, cell.split())] for cell in labels.hosts]
    readers = {"lumiscout": map(ours, strings), "text2chem": map(theirs, text2chem(strings)[1], hosts)}
    print(f"| 200 of {len(targets):,} Eu targets | host right | host and valence right |\n|---|---|---|")
    for name, readings in readers.items():
        marks = [
            (same_hosts(found, label), ions == set(ion.split()))
            for (found, ions), label, ion in zip(readings, hosts, labels.activator, strict=True)
        ]
        print(f"| {name} | {sum(m[0] for m in marks) / 200:.1%} | {sum(map(all, marks)) / 200:.1%} |")
    print()


def abstracts() -> None:
    """A mention is false unless the labels list it as a host doped with an emitting ion."""
    labels = pd.read_csv(HERE / "mining/abstract_labels.csv")
    true = {(row.record, row.host, ion) for row in labels.itertuples() for ion in row.elements.split()}
    print("| topic filter | abstracts | mentions | false | false per 200 abstracts |\n|---|---|---|---|---|")
    for topic_filter in (True, False):
        folder = Path(os.environ["LUMISCOUT_SAMPLES"]) / "abstracts"
        result = lumiscout.mine(folder, topic_filter=topic_filter, workers=1)
        false = sum(
            (Path(m.document).name, m.host, m.activator.rstrip("1234+")) not in true
            for m in result.mentions.itertuples()
        )
        print(
            f"| {'on' if topic_filter else 'off'} | {result.records:,} | {len(result.mentions)} | {false} "
            f"| {200 * false / result.records:.2f} |"
        )


if __name__ == "__main__":
    cases()
    recipes()
    abstracts()
