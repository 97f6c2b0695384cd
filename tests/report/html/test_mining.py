import json

from lxml import html

import lumiscout
from lumiscout.io.files import Upload
from lumiscout.report.views import mine

MARKUP = "&amp;amp;lt;script&amp;amp;gt; 1 < 2 & <x"


def mined(*texts):
    rows = ({"title": f"{MARKUP} {n}", "doi": f"10.5555/{n}", "abstract": t} for n, t in enumerate(texts))
    return lumiscout.mine(Upload("a.jsonl", "\n".join(map(json.dumps, rows)).encode()))


def page(result):
    return html.fromstring(lumiscout.show(result).html)


def test_disagreements_come_first_and_papers_stay_text():
    result = mined(
        f"{MARKUP} ZnS:Tb3+ emits at 545 nm.", "ZnS:Tb3+ emits at 440 nm.", "CaO:Ce3+ does not luminesce."
    )
    for shown in (
        result,
        lumiscout.predict("ZnS:Tb3+", literature=result),
        lumiscout.levels("ZnS", literature=result),
    ):
        document = page(shown)
        assert document.xpath("//h2")[0].text == "Check these first"
        assert result.values.sentence[0] in [quote.text for quote in document.xpath("//q")]
        assert len(document.xpath("//script")) == 1
    assert "does not luminesce" in page(result).xpath("//section[h2='Dark hosts']")[0].text_content()


def test_a_count_opens_to_its_papers_through_the_cleaning(monkeypatch):
    result = mined(*["Ca0.2Sr0.8AlSiN3:Eu2+ is a phosphor."] * 3)
    (count,) = page(result).xpath("//tr/td/details")
    assert count.xpath("p//a/@href") == [f"https://doi.org/10.5555/{n}" for n in range(3)]
    assert "Cleaned from Ca0.2Sr0.8AlSiN3" in count.text_content()
    monkeypatch.setattr(mine, "MAX_QUOTED", 2)
    assert page(result).xpath("//tr/td/details/summary/text()") == ["The first 2 papers"]
