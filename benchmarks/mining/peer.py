"""text2chem's reading of strings. It lives in its own environment, whose python is $LUMISCOUT_PEERS.

Imported, this file starts that python on itself; there it reads a JSON list and prints the readings.
"""

import json
import os
import subprocess
import sys
from time import process_time


def text2chem(strings: list[str]) -> tuple[float, list[dict | None]]:
    """The CPU seconds that it took, and its reading of each string (None where it raised)."""
    python = os.environ.get("LUMISCOUT_PEERS") or sys.exit("set LUMISCOUT_PEERS to a python with text2chem")
    done = subprocess.run(
        [python, __file__], input=json.dumps(strings), stdout=subprocess.PIPE, text=True, check=True
    )
    return json.loads(done.stdout.splitlines()[-1])


def _serve() -> None:
    from text2chem.parser_pipeline import ParserPipelineBuilder
    from text2chem.postprocessing_tools.substitute_additives import SubstituteAdditives
    from text2chem.preprocessing_tools.additives_processing import AdditivesProcessing
    from text2chem.preprocessing_tools.chemical_name_processing import ChemicalNameProcessing
    from text2chem.preprocessing_tools.mixture_processing import MixtureProcessing
    from text2chem.preprocessing_tools.phase_processing import PhaseProcessing
    from text2chem.regex_parser import RegExParser

    builder = ParserPipelineBuilder()
    for step in (AdditivesProcessing, ChemicalNameProcessing, PhaseProcessing, MixtureProcessing):
        builder.add_preprocessing(step)
    parser = builder.add_postprocessing(SubstituteAdditives).set_regex_parser(RegExParser).build()
    parser.parse("Sr2-xSiO4:xEu2+")  # its first call loads more
    strings = json.load(sys.stdin)
    readings = []
    start = process_time()
    for string in strings:
        try:
            readings.append(parser.parse(string).to_dict())
        except Exception:
            readings.append(None)
    print(json.dumps([process_time() - start, readings], default=str))


if __name__ == "__main__":
    _serve()
