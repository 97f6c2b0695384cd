"""From text as databases and PDF extraction deliver it to text that the grammar can read."""

import html
import re
import unicodedata

from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS
from lumiscout.chemistry.notation.phosphors import GLYPHS
from lumiscout.io.files import decode
from lumiscout.mining.latex import may_hold_latex, without_latex

_TAG = re.compile(r"</?(?:[a-z]{1,8}:)?([A-Za-z][A-Za-z0-9-]{0,24})(?: [\w:-]{1,40}=[^<>]{0,300})? ?/?>")
BLOCK_TAGS = frozenset(
    ("p", "div", "li", "td", "th", "tr", "br", "title", "sec", "h1", "h2", "h3", "h4", "h5", "h6", "kwd")
)
# A bare number in superscript is a citation or an isotope, unless the plus sign comes next.
_FOOTNOTE = re.compile(r"<((?:jats:)?sup)>[0-9][0-9,–\- ]{0,20}</\1>(?! ?(?:<[a-z:]{3,8}>)? ?[+þ])", re.I)
_NAMED_SCRIPT = re.compile(r"[\[{]su[bp] ([^\[\]{}]{1,30})[\]}]|/su[bp] ([^/ ]{1,30})/ ?")
_SPELT_SIGN = re.compile(r"/spl ([A-Za-z]{2,10})/")  # IEEE's way to write μ or °
# An indented XML file has a line break on either side of each tag, which is no space between words.
_MATHML = re.compile(r"<(?:mml:)?math\b.{0,5000}?</(?:mml:)?math>", re.S)
_SCRIPT_TAG = r"(?:[a-z]{1,8}:)?(?:su[bp]|inf)\b[^<>]{0,80}>"
_SCRIPT = re.compile(rf"(\s{{0,200}})(<{_SCRIPT_TAG}.{{0,400}}?</{_SCRIPT_TAG})(\s{{0,200}})", re.S | re.I)
_PARAGRAPH = "\n\n"
_BREAK_AT_TAG = re.compile(r"[\r\n](?:\s{0,200}<|(?<=>.))", re.S)
_LINE_BREAK = re.compile(r"[ \t]{0,200}[\r\n]\s{0,200}")
# A pattern that starts with a set of characters is searched for several times faster.
_UNSEEN = "\u00ad\u200b-\u200d\u2060\ufeff"
_RAISED = "⁰¹²³⁴-⁹"
_INVISIBLE = re.compile(
    f"[{_UNSEEN}{_RAISED}](?:(?<=[{_UNSEEN}])|(?<=[a-zA-Z0-9₀-₉].)[{_RAISED}]{{0,2}}(?=[ ,.](?![⁺+þ])|$))"
)
_SPACES = re.compile(r"\s{2,}|[^\S \n]")
_WIDE_GAPS = ("  ", " \n", "\n ", "\n\n\n")
_MOJIBAKE = re.compile("Ã¾|â[ˆ\x88][’\x92]|â[€\x80][“\x93]|Â[²³·¼µ°]|Î¼|â[‚\x82].|â\x81[º´]")

# Every repair from here on keeps the text's length, so that a mention can be quoted as it was printed.
_DAMAGE = (
    dict.fromkeys("ϩ‡\uf02b﹢", "+")
    | dict.fromkeys("Ϫ\uf02d⁻₋﹣À", "-")
    | dict.fromkeys("¼ϭ\uf03d═", "=")
    | {"\uf06d": "μ", "\uf0b0": "°"}  # the Symbol font
    | {"␣": "α", "␤": "β", "␥": "γ", "␦": "δ", "\u0351": "(", "\u0352": ")", "±": "+", "꞉": ":", "、": ","}
    | dict(zip("АВСЕНКМОРТХаеосху", "ABCEHKMOPTXaeocxy", strict=True))  # Cyrillic twins
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]")
_ION = "|".join(sorted(ACTIVATOR_ELEMENTS))
_GLYPH_REPAIRS = (
    (re.compile(rf"(?:{_ION}) ?[234][1Cz?\ufffd\x00-\x08](?![A-Za-z0-9%(]|\.[0-9]| ?(?:%|mol))"), "+"),
    (re.compile(r"[0-9] ?[e?\ufffd\x00-\x08](?= ?[0-9]?[xyz](?![a-df-w]))"), "-"),
    (re.compile(r"[xy][e?\ufffd\x00-\x08](?=[0-9]?[yz](?![a-df-w]))"), "-"),
    (
        re.compile(r"\((?:M|A|X|R|Ln|RE|Re|Me|AE) ?(?::|(?<= )[5D\x00-\x08](?= ))(?= ?[A-Z][a-z]?[ ,0-9])"),
        "=",
    ),
)
_WRAPPED_CHARGE = re.compile(r"\n(?:(?<=[a-z]\n)(?=[1-6] ?\+)|(?<=[a-z][1-6]\n)(?=\+))")
_SPLIT_SYMBOL = re.compile(r"(E) (u)(?![a-z])")
_ANY_DAMAGE = re.compile(
    r"[0-9xy(\ufffd\x00-\x08](?:(?<=[234])[1Cz?](?![A-Za-z0-9])|(?<!\() ?[e?] ?[0-9]?[xyz](?![a-df-w])"
    r"|(?<=\()[MAXRL][A-Za-z]?[ :]|(?<=[\ufffd\x00-\x08]))"
)


def _unmangle(match: re.Match[str]) -> str:
    """UTF-8 that was read as Windows-1252."""
    return decode(bytes(ord(c) if c < "\u0100" else c.encode("cp1252", "replace")[0] for c in match[0]))


def _script_on_one_line(script: re.Match[str]) -> str:
    """Join a subscript or superscript to its symbol. An empty line with no indent still ends a paragraph."""
    before, tagged, after = script.groups()
    if before != _PARAGRAPH:
        before = _LINE_BREAK.sub("", before)
    if after != _PARAGRAPH:
        after = _LINE_BREAK.sub(" ", after)
    return before + _LINE_BREAK.sub("", tagged) + after


def _without_html(text: str) -> str:
    """Remove tags and entities. Databases often escape an entity twice."""
    if "&" in text:
        text = re.sub(r"&#[0-9]{9,}", " ", text).replace("\\&", "&")
        text = html.unescape(html.unescape(text))
    if "<" not in text:
        return text
    if _BREAK_AT_TAG.search(text):
        text = _MATHML.sub(lambda formula: _LINE_BREAK.sub("", formula[0]), text)
        text = _SCRIPT.sub(_script_on_one_line, text)
    text = _FOOTNOTE.sub("", text)
    return _TAG.sub(lambda tag: _PARAGRAPH if tag[1].lower() in BLOCK_TAGS else "", text)


def strip_markup(text: str) -> str:
    """Give the text as a reader sees it: no tags, entities or LaTeX, and single spaces."""
    text = _without_html(text)
    if "sub " in text or "sup " in text:
        text = _NAMED_SCRIPT.sub(lambda script: script[1] or script[2], text)
    if "/spl " in text:
        text = _SPELT_SIGN.sub(r"{\\\1}", text)
    if may_hold_latex(text):
        # A BibTeX export writes a publisher's tags and entities in LaTeX: {\textless}sub{\textgreater}.
        text = _without_html(without_latex(text))
    if not text.isascii():
        text = _INVISIBLE.sub("", _MOJIBAKE.sub(_unmangle, text))
    if any(gap in text for gap in _WIDE_GAPS) or not text.replace("\n", "").isprintable():
        text = _SPACES.sub(lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", text)
    return text


def _plain(match: re.Match[str]) -> str:
    if match[0] in _DAMAGE:
        return _DAMAGE[match[0]]
    plain = unicodedata.normalize("NFKC", match[0]).translate(GLYPHS)
    return plain if len(plain) == 1 else match[0]


def repair_glyphs(text: str) -> str:
    """Plain characters for Unicode ones and for those that PDF fonts swap: Eu3þ, Eu2C, Eu31, Ca1exEux."""
    if not text.isascii():
        text = _NON_ASCII.sub(_plain, text)
    if _ANY_DAMAGE.search(text):
        for pattern, sign in _GLYPH_REPAIRS:
            text = pattern.sub(lambda match, sign=sign: match[0][:-1] + sign, text)  # type: ignore[misc]
    text = _WRAPPED_CHARGE.sub(" ", text)
    return _SPLIT_SYMBOL.sub(r"\1\2 ", text) if " u" in text else text
