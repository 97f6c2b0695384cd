"""Markup as exports really hold it: escaped once more, or indented."""

import json

import pytest

import lumiscout
from lumiscout.io.files import Upload

TITLE = "Green Sr<sub>2</sub>SiO<sub>4</sub>:Eu<sup>2+</sup> phosphor"
MATHML = (
    "Green <mml:math><mml:msub><mml:mi>Sr</mml:mi><mml:mn>2</mml:mn></mml:msub><mml:msub><mml:mi>SiO</mml:mi>"
    "<mml:mn>4</mml:mn></mml:msub><mml:mo>:</mml:mo><mml:msup><mml:mi>Eu</mml:mi><mml:mrow><mml:mn>2</mml:mn>"
    "<mml:mo>+</mml:mo></mml:mrow></mml:msup></mml:math> phosphor"
)


def mentions(name, text):
    found = lumiscout.mine(Upload(name, text.encode()), workers=1).mentions
    return list(zip(found.host, found.activator, strict=True))


@pytest.mark.parametrize(
    ("less", "greater"),
    [
        (r"{\textless}", r"{\textgreater}"),
        (r"\textless ", r"\textgreater "),
        (r"\textless{}", r"\textgreater{}"),
        (r"$\less$", r"$\greater$"),
        ("{$<$}", "{$>$}"),
        (r"\ensuremath{<}", r"\ensuremath{>}"),
        (r"\&lt;", r"\&gt;"),
        (r"{\&}amp;lt;", r"{\&}amp;gt;"),
        (r"\&\#60;", r"\&\#62;"),
    ],
)
def test_tags_that_bibtex_escapes_are_tags(less, greater):
    title = TITLE.translate({ord("<"): less, ord(">"): greater})
    assert mentions("a.bib", "@article{a,\n title = {" + title + "}\n}\n") == [("Sr2SiO4", "Eu2+")]


@pytest.mark.parametrize("indent", ["\n   ", "\r\n\t\t", " \n\n      "])
@pytest.mark.parametrize(
    "title",
    [
        TITLE,
        TITLE.replace("sub>", "jats:sub>").replace("sup>", "jats:sup>"),
        TITLE.replace("sub>", "inf>"),
        TITLE.replace("2+", "2</sup><sup>+"),
        MATHML,
    ],
)
def test_line_breaks_around_tags_are_no_spaces(title, indent):
    indented = title.replace("<", indent + "<").replace(">", ">" + indent)
    answer = {"message": {"items": [{"DOI": "10.5555/a", "title": [indented]}]}}
    assert mentions("a.json", json.dumps(answer)) == [("Sr2SiO4", "Eu2+")]


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.html", "<html><body><p>{}</p></body></html>"),
        (
            "a.xml",
            "<article><front><article-meta><abstract><p>{}</p></abstract></article-meta></front></article>",
        ),
    ],
)
def test_an_indented_article_keeps_the_valence(name, frame):
    indented = TITLE.replace("<su", "\n    <su").replace("</sub>", "</sub>\n    ")
    assert mentions(name, frame.format(indented)) == [("Sr2SiO4", "Eu2+")]


def test_a_line_that_wraps_before_the_charge_keeps_the_valence():
    assert mentions("a.txt", "The green Sr2SiO4:Eu\n2+ phosphor") == [("Sr2SiO4", "Eu2+")]


def test_a_title_that_ends_in_a_superscript_stays_a_sentence_of_its_own():
    paper = {"title": "The phosphor CaS:Eu<sup>2+</sup>", "abstract": "We made it."}
    found = lumiscout.mine(Upload("a.jsonl", json.dumps(paper).encode()), workers=1).mentions
    assert found.sentence.tolist() == ["The phosphor CaS:Eu2+"]
