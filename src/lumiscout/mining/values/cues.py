"""The words that say what a number measures. They are matched in lower case."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from lumiscout.activators import quantity
from lumiscout.activators.registry import QUANTITIES
from lumiscout.mining.values.figures import PERCENT, SPECTRAL, TEMPERATURE, TIME, YIELD

EXTERNAL_EFFICIENCY = replace(quantity.EFFICIENCY, name="eqe_percent", label="external quantum efficiency")
_PEAK_LIMITS = (150, 3000)
MINED = {
    q.name: q
    for q in (
        replace(quantity.EMISSION, limits=_PEAK_LIMITS),
        replace(quantity.EXCITATION, limits=_PEAK_LIMITS),
        quantity.WIDTH,
        quantity.T50,
        quantity.RETENTION,
        quantity.EFFICIENCY,
        EXTERNAL_EFFICIENCY,
        quantity.DECAY,
        quantity.LIGHT_YIELD,
    )
}
"""The quantities that are mined, by name."""
EMISSION, EXCITATION, WIDTH, T50, RETENTION, IQE, EQE, DECAY, LIGHT_YIELD = MINED
OTHER = ""
"""Something that we do not mine, such as a particle size."""
UNSTATED_TYPE = "QE type not stated"


@cache
def limits_of(kind: str, ion: str) -> tuple[float, float]:
    """The values that a mined quantity can have for an activator."""
    low, high = MINED[kind].limits
    own = QUANTITIES.get(MINED[kind].of(ion).name, MINED[kind]).limits
    return max(low, own[0]), min(high, own[1])


class Cue(NamedTuple):
    """Words that announce a quantity. One that `lasts` holds for all figures until the next cue."""

    quantity: str
    pattern: str
    lasts: bool = True
    note: str = ""


COLOUR = r"(?:violet|blue|cyan|green|yellow|amber|orange|red|infrared|nir|uv)(?:ish|dish)?"
_SHAPE = r"(?:bands?|spectr(?:um|a)|peaks?|peaking|peaked|maxim(?:um|a)|lines?|cent(?:e?red))"
_QUANTUM = r"(?:(?:pl|\w{0,5}luminescen(?:ce|t)|fluorescence)\s)?quantum[\s-](?:efficienc|yield)"
_DEVICE = r"devices?|chips?|electroluminescen|fabricated"
_NOT_THE_ACTIVATOR = (
    r"undoped|un-doped|non-?doped|host(?:[\s-]related|\slattice)?\s(?:emi|lumin|absor|exci|band|decay)"
    r"|defect(?:s|-related)?\s(?:emi|lumin|band)|(?:intrinsic|excitonic|core-valence)\s(?:emi|lumin|band)"
    r"|self-trapped|ste\b|cross-lumin"
)
_CUES = {
    SPECTRAL: (
        Cue(OTHER, _NOT_THE_ACTIVATOR),
        Cue(
            OTHER, r"absorption\s(?:edge|onset)|band[\s-]?gaps?|gaps?\b|(?:activation|binding|phonon|trap)\s"
        ),
        Cue(OTHER, r"(?:particle|grain|crystallite|pore)s?\b(?!\s(?:show|exhibit|emit))|sizes?\b|diameter"),
        Cue(OTHER, r"thick|lattice\s(?:const|param)|raman|ftir|ft-ir|vibration|transmi|cut-?off|depth"),
        Cue(OTHER, r"gaussian|deconvol|decompos|fitted|phytochrome|chlorophyll|glow\s|lasing|plasmon"),
        Cue(OTHER, r"stokes|splitting|centroid|barrier|crystal[\s-]field\s(?:str|par)|racah|zero[\s-]phonon"),
        Cue(OTHER, r"shoulder|zpl|dominant\swavelength|sensitivity", lasts=False),
        Cue(OTHER, _DEVICE, lasts=False),
        Cue(
            WIDTH, r"fwhms?|full[\s-]widths?|half[\s-]?(?:peak\s)?widths?|(?:band|line)?[\s-]?widths?", False
        ),
        Cue(OTHER, r"(?:match|overlap)[^,;.]{0,40}?(?:absorption|emission)|plants?\b|pigment|photosynth"),
        Cue(EXCITATION, r"excitation(?=(?:\sand\s|/)emission)|(?<=emission and )excitation"),
        Cue(EXCITATION, r"ple\b(?:\)?\sspectr(?:um|a))?|(?:photo)?luminescence\sexcitation"),
        Cue(EXCITATION, rf"excitation(?:\s\(ple\))?\s{_SHAPE}|charge[\s-]transfer\s(?:\(ct\)\s)?bands?"),
        Cue(EXCITATION, r"(?:strongest|optim(?:al|um)|maximum|best|broad(?:band)?)\sexcitation"),
        Cue(EXCITATION, r"absorption|absorbs?\b", note="absorption"),
        Cue(EMISSION, r"emissions?|emit(?:s|ted|ting)?\b(?![\s-]diode)|(?:λ|lambda)[\s(]{0,2}em|em(?=\s?=)"),
        Cue(EMISSION, r"(?:photo|radio|cathodo|mechano)?luminesce(?:nce|s)|[fp]\w{2,6}orescence|afterglow"),
        Cue(
            EMISSION,
            rf"(?:[fpr]l|xel|persl)\b|luminous\speak|cl\s(?=spec|emi|peak)|scintillation|{COLOUR}\s(?:light|band|colou?r|line|peak)",
        ),
    ),
    PERCENT: (
        Cue(
            IQE,
            rf"internal(?=(?:\sand\s|\s?[/(]\s?)external)|internal\s(?:{_QUANTUM}|qe|qy|plqy)|iq[ey]s?\b",
            False,
        ),
        Cue(EQE, rf"external\)?\s(?:{_QUANTUM}|qe|qy|plqy)|eq[ey]s?\b", False),
        Cue(IQE, rf"{_QUANTUM}|(?:pl-?)?q[ey]s?\b", False, UNSTATED_TYPE),
        Cue(
            OTHER, r"(?:absorption|transfer|conversion|photoelectric|wall-plug|luminous)\s(?:\(et\)\s)?effic"
        ),
        Cue(OTHER, r"purity|resolution|transmi|gamut|ntsc|absorb?[ap]|concentration|content|sensitivity"),
        Cue(OTHER, r"humid|water|weight|density|shift|drift|light\s(?:yield|output)|lifetime|decay"),
        Cue(RETENTION, r"intensit|retain|retention|remain|maintain|ke(?:ep|pt)|preserv|sustain|loss"),
        Cue(RETENTION, r"thermal(?:ly)?\s(?:stab|quench)|thermostab|i[\s(-]?(?:42[35]|150)"),
    ),
    TEMPERATURE: (
        Cue(OTHER, r"onset(?:\s\w+){0,3}\stemperature|debye|curie|melting|colou?r\stemperature|cct"),
        Cue(T50, r"quenching\stemperatures?|t[\s(-]{0,2}(?:50|0\.5|1/2|q\b)", lasts=False),
    ),
    TIME: (
        Cue(OTHER, _NOT_THE_ACTIVATOR),
        Cue(OTHER, r"rise|resolution|afterglow|delay|gate|pulse|transfer|after\s|window|shaping"),
        Cue(DECAY, r"decay|life[\s-]?times?|τ|tau\b|time\sconstants?|components?"),
    ),
    YIELD: (
        Cue(OTHER, r"undoped|un-doped|non-?doped|pure\s|theoretical|intrinsic"),
        Cue(LIGHT_YIELD, r"doped|activated"),
    ),
}
# The patterns of a family are tried in order at the start of each word.
_PATTERNS = {
    family: re.compile(rf"(?<![a-z])(?=[a-zλτ])(?:{'|'.join(f'({cue.pattern})' for cue in cues)})")
    for family, cues in _CUES.items()
}


class CueMatch(NamedTuple):
    """A cue, and where a text has it."""

    start: int
    end: int
    cue: Cue


def _cue_match(family: str, match: re.Match[str]) -> CueMatch:
    """Each cue is one group of its family's pattern."""
    cue = _CUES[family][(match.lastindex or 0) - 1]
    return CueMatch(match.start(), match.end(), cue)


def find_cues(lower: str, family: str, start: int, end: int) -> list[CueMatch]:
    """The cues for one family of units in a stretch of text."""
    return [_cue_match(family, match) for match in _PATTERNS[family].finditer(lower, start, end)]


def cue_at(lower: str, family: str, position: int) -> CueMatch | None:
    """The cue that begins at a place, if any."""
    match = _PATTERNS[family].match(lower, position)
    return _cue_match(family, match) if match else None
