"""The shipped facts: values that a model extracted from abstracts, not checked against the full papers."""

from importlib.resources import files

import pandas as pd

from lumiscout.datasets.cleaning import Dataset


def load_facts(name: str) -> Dataset:
    """One of "emission", "eu_mentions" and "levels". `citation` ends with the DOI or address, if any."""
    with files(__package__).joinpath("facts", f"{name}.csv").open("rb") as stream:
        frame = pd.read_csv(stream, dtype={"document": str})
    if "citation" in frame:
        link = frame.doi.fillna(frame.url).fillna("")
        frame["citation"] = (frame.citation.fillna("") + " " + link).str.strip()
    return Dataset(f"facts/{name}", frame).read_hosts()
