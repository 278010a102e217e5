"""The manual's examples run, its conclusions hold, and its links lead somewhere."""

import re

import pytest

import examples
import mxframe as mx
from support import ROOT

README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = {page: page.read_text("utf-8") for page in (README, *sorted(DOCS.rglob("*.md")))}


def social(found, people, evidence, explanation, **_):
    assert set(map(frozenset, found.actor_sets())) == set(people.groupby("project").actor.agg(frozenset))
    assert set(found.to_frame().layer) == set(evidence.layers.query("p < 0.05").index) == {"advice", "lunch"}
    assert list(explanation.attributes.query("p < 0.05").index) == ["project"]


def events(history, movers, **_):
    assert history.events[["layer", "event"]].to_numpy().tolist() == [
        ["2024-01-22", "merge"],
        ["2024-02-05", "split"],
    ]
    assert (len(movers), movers.disjointedness.max()) == (30, 0)


def correlations(found, usual, flexibility, regions, evidence, in_noise, control, **_):
    assert (len(found), usual) == (4, found)
    assert flexibility[flexibility > 0].to_dict() == pytest.approx(dict.fromkeys(regions[:6], 1 / 11))
    assert len(in_noise) > 1
    assert evidence.p < 0.05 < control.p


def cells(net, found, cell_type, evidence, **_):
    assert [len(mx.detect(net.select([view]))) for view in ("genes", "proteins")] == [4, 4]
    assert mx.score(found, "ari", truth=cell_type) > 0.95
    assert set(evidence.layers.query("effect > 0.1").index) == {"genes", "proteins"}


#: What each walk-through concludes, checked on the names that its code defines.
CONCLUSIONS = {check.__name__: check for check in (social, events, correlations, cells)}


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if examples.BLOCK.search(text)], ids=lambda page: page.name
)
def test_examples_run(page, tmp_path, request):
    concludes = page.parent.name == "walkthroughs"
    if not concludes:
        request.getfixturevalue("few_rewirings")
    _, names = examples.run(page, tmp_path)
    for picture in examples.PICTURE.findall(PAGES[page]):
        assert (tmp_path / picture.rpartition("/")[2]).exists(), f"the page's code does not draw {picture}"
    if concludes:
        CONCLUSIONS[page.stem](**names)


def linked_from(page):
    return {
        (page.parent / target).resolve() for target in re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page])
    }


def test_links_lead_somewhere():
    assert [
        (page.name, target) for page in PAGES for target in linked_from(page) if not target.exists()
    ] == []


def test_every_picture_is_shown():
    assert set((DOCS / "pictures").iterdir()) <= set().union(*map(linked_from, PAGES))


def test_the_readme_lists_every_page_and_the_navigation_every_sub_page():
    index = DOCS / "index.md"
    navigation = {
        DOCS / f"{name}.md" for name in re.findall(r"([\w-]+/[\w-]+)>?$", PAGES[index], re.MULTILINE)
    }
    assert PAGES.keys() - {README, index} - linked_from(README) - navigation == set()
