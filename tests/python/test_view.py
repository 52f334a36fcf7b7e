"""The page of `t2t view`, in headless Chromium."""

import itertools
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

EXAMPLE = Path(__file__).parents[2] / "examples" / "observatory.txt"
MARKUP = '</script><!--<script>document.title="ran"</script><img src=x>&amp;'


def triple(subject, relation, obj, *, before="", start=0, index=0, **keys):
    """For the sentence "BEFORE SUBJECT RELATION OBJECT." Python counts code points, as t2t does."""
    text = f"{before}{subject} {relation} {obj}."
    first = start + len(before)
    second = first + len(subject) + 1
    third = second + len(relation) + 1
    return {
        "v": 1,
        "task": "oie",
        "doc": "a.txt",
        "sentence": {"index": index, "start": start, "end": start + len(text), "text": text},
        "subject": {"text": subject, "start": first, "end": second - 1},
        "relation": {"text": relation, "spans": [[second, third - 1]]},
        "object": {"text": obj, "start": third, "end": third + len(obj)},
        "score": 0.9,
        **keys,
    }


FACTS = [
    triple("Zoë Quill", "founded", "Norvane", score=0.95),
    triple("Norvane", "bought", "Teltix", start=100, index=1, score=0.57),
    triple("Teltix", "does not sell", "boats", start=200, index=2, score=0.7, negated=True),
    triple("Norvane", "bought", "Teltix", before="In May ", doc="b.txt", score=0.8),
]


@pytest.fixture
def view(t2t, browser, tmp_path):
    """Opens the page of some triples. It must make no request and log no error, such as a breach of its policy."""
    faults = []

    def open_page(triples, *options, tab="Text", **context):
        path = tmp_path / "report.html"
        t2t("view", "-o", path, *options, stdin="".join(f"{json.dumps(line)}\n" for line in triples))
        page = browser.new_page(**context)
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
        page.goto(path.as_uri())
        open_tab(page, tab)
        return page

    open_page.faults = faults
    yield open_page
    for context in browser.contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="module")
def explained(t2t):
    return [json.loads(line) for line in t2t("extract", "--explain", EXAMPLE).stdout.splitlines()]


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def cells(page, column):
    return page.locator(f"td.{column}-cell")


def test_offsets_count_code_points_in_sentences_and_whole_texts(view, tmp_path):
    line = triple("𝒜da 👩‍🚀", "met", "Bo", before="🎉 Then ", start=4)
    whole = f"😀😀! {line['sentence']['text']} The 😀 end."
    texts = tmp_path / "texts.jsonl"
    texts.write_text(json.dumps({"id": "a.txt", "text": whole}))
    for options, text in [((), line["sentence"]["text"]), (("--text", texts), whole)]:
        page = view([line], *options)
        assert page.locator(".prose mark").all_text_contents() == ["𝒜da 👩‍🚀", "met", "Bo"]
        assert page.locator(".prose").text_content() == text


def test_markup_stays_text_in_every_tab(view):
    line = triple(MARKUP, MARKUP, f"{MARKUP}2", doc=MARKUP, source={"text": MARKUP}, explain={"asked": MARKUP})
    page = view([line], "--title", MARKUP)
    for tab, choice in [("Text", ".sentence"), ("Table", "tbody tr"), ("Graph", ".edge text")]:
        open_tab(page, tab)
        page.locator(choice).click()
        assert page.locator("aside blockquote").text_content() == line["sentence"]["text"]
        assert page.locator(".asked").text_content() == page.locator("h1").text_content() == MARKUP
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.title() == f"{MARKUP} · t2t"


def test_the_policy_blocks_markup_from_strings_and_loads(view):
    page = view(FACTS)
    with pytest.raises(Exception, match="TrustedHTML"):
        page.evaluate("document.body.innerHTML = '<b>x</b>'")
    assert page.evaluate("fetch('data:,x').then(() => 'loaded', () => 'blocked')") == "blocked"
    view.faults.clear()


def test_marks_pages_types_and_pronouns_show(view):
    line = triple("she", "never sold", "it", before="If so, Bo says ", negated=True, modality="conditional", page=12)
    line |= {"source": {"text": "Bo", "start": 7, "end": 9}, "condition": {"text": "If so", "start": 0, "end": 5}}
    line["subject"] |= {"entity": "Ada Quill", "type": "person"}
    page = view([line])
    expect(page.locator(".prose .page")).to_have_text("Page 12")
    expect(page.locator(".prose .subject")).to_have_attribute("data-note", "= Ada Quill, person")
    expect(page.locator(".prose .negated.unasserted")).to_have_text("never sold")
    open_tab(page, "Table")
    page.locator("tbody tr").click()
    for shown in ["= Ada Quill", "person", "negated", "conditional", "source: Bo", "condition: If so", "page 12"]:
        expect(page.locator("tbody tr")).to_contain_text(shown)
        expect(page.locator(".card")).to_contain_text(shown)
    open_tab(page, "Graph")
    expect(page.locator(".edge.negated.unasserted")).to_have_count(1)


def test_search_slider_marks_and_sorting(view):
    page = view(FACTS, tab="Table")
    for query, scores in [
        ("ZOE", ["0.95"]),
        ("teltix norv", ["0.57", "0.80"]),
        ("subject:teltix", ["0.70"]),
        ('"not sell"', ["0.70"]),
        ('text:"in may"', ["0.80"]),
        ("doc:a.txt bought", ["0.57"]),
        (".*(", []),
        ("", ["0.95", "0.57", "0.70", "0.80"]),
    ]:
        page.get_by_role("searchbox").fill(query)
        page.evaluate("new Promise(requestAnimationFrame)")
        expect(cells(page, "score")).to_have_text(scores)
    page.get_by_role("button", name="score").click()
    expect(cells(page, "score")).to_have_text(["0.95", "0.80", "0.70", "0.57"])
    page.get_by_role("slider").fill("0.7")
    expect(cells(page, "score")).to_have_text(["0.95", "0.80", "0.70"])
    page.get_by_label("Marks").select_option("Asserted")
    expect(cells(page, "score")).to_have_text(["0.95", "0.80"])
    expect(page.get_by_role("status")).to_have_text("2 of 4 triples, 2 documents")


def test_an_edge_leads_to_all_its_evidence_and_on_to_the_text(view):
    page = view(FACTS, tab="Graph")
    expect(page.locator(".edge")).to_have_count(3)
    page.locator(".edge text", has_text="bought").click()
    expect(page.locator("aside blockquote")).to_have_text(["Norvane bought Teltix.", "In May Norvane bought Teltix."])
    page.locator(".node", has_text="Zoë").click()
    expect(page.locator(".edge text")).to_have_text(["founded"])
    page.get_by_role("button", name="Show in text").click()
    expect(page.locator(".sentence:focus")).to_have_text("Zoë Quill founded Norvane.")


def test_no_label_covers_another_in_a_graph_with_cycles(view):
    pairs = itertools.product(["Norvane", "Teltix", "Quill Marine Insurance Group", "Oslo"], repeat=2)
    page = view([triple(a, "has sold some boats to", b, doc=f"{a}{b}") for a, b in pairs], tab="Graph")
    boxes = page.locator(".edge text, .node rect").evaluate_all("all => all.map(e => e.getBoundingClientRect())")
    assert len(boxes) == 16 + 4
    for a, b in itertools.combinations(boxes, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_a_later_triple_of_a_sentence_shows_its_path_and_the_attention_map(view, explained):
    first, second = [line for line in explained if "discovered" in line["sentence"]["text"]][:2]
    words, weights = first["explain"]["attention"]["words"], first["explain"]["attention"]["weights"]
    page = view(explained, tab="Table")
    page.locator("tbody tr").nth(explained.index(second)).click()
    steps = [f"{step['from']} → {step['to']}" for step in second["explain"]["path"]]
    expect(page.locator(".path td:first-child")).to_contain_text(steps)
    expect(page.locator(".attention .rows span")).to_have_text(words)
    cell = page.locator("canvas").bounding_box()["width"] / len(words)
    page.locator("canvas").hover(position={"x": 3.5 * cell, "y": 0.5 * cell})
    expect(page.locator(".card")).to_contain_text(f"{words[0]} → {words[3]}: {weights[0][3]}%")
    alpha = page.locator("canvas").evaluate("canvas => canvas.getContext('2d').getImageData(3, 0, 1, 1).data[3]")
    assert alpha == pytest.approx(weights[0][3] * 2.55, abs=1)


def test_the_keyboard_reaches_evidence_in_every_tab(view):
    page = view(FACTS)
    # The tab stops between the filters and the first sentence, row or edge.
    for tab, stops in [("Text", 0), ("Table", 5), ("Graph", 2)]:
        expect(page.get_by_role("tab", selected=True)).to_have_text(tab)
        page.keyboard.press("/")
        for key in ["Tab"] * (3 + stops) + ["ArrowDown", "Enter"]:
            page.keyboard.press(key)
        expect(page.locator("[aria-current]")).to_be_focused()
        expect(page.locator(".card").first).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.locator(".card")).to_have_count(0)
        page.get_by_role("tab", selected=True).press("ArrowRight")


def test_a_narrow_dark_screen(view, explained):
    page = view(explained, viewport={"width": 340, "height": 640}, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 30)")
    for tab in ["Text", "Table", "Graph"]:
        open_tab(page, tab)
        page.locator("[data-choice]").first.press("Enter")
        expect(page.locator(".card").first).to_be_in_viewport()
        assert page.evaluate("[document.body.scrollWidth, document.body.scrollHeight]") == [340, 640]


def test_every_one_of_50000_triples_is_reached_with_few_elements(view):
    lines = [
        triple(f"Firm{n % 900}", "owns", f"Ship{n}", start=40 * n, index=n, score=n % 100 / 100) for n in range(50000)
    ]
    page = view(lines)
    for tab, noun in [("Graph", "edges"), ("Table", "triples"), ("Text", "sentences")]:
        open_tab(page, tab)
        page.get_by_label("Page of results").fill("99999")
        page.keyboard.press("Enter")
        expect(page.locator(".range")).to_contain_text(f"–50,000 of 50,000 {noun}")
        assert page.locator("*").count() < 2000
    page.get_by_role("slider").fill("0.5")
    expect(page.get_by_role("status")).to_contain_text("25,000 of 50,000")
    expect(page.locator(".sentence").last).to_contain_text("Ship49999")
    page.get_by_role("searchbox").fill("ship31299")
    expect(page.locator(".sentence")).to_have_text(["Firm699 owns Ship31299."])


def test_no_triples(view):
    page = view([])
    expect(page.get_by_role("tabpanel")).to_have_text("There are no triples.")


def test_the_timeline_puts_events_in_the_order_of_time(t2t, view):
    text = "The mill closed in 1970 because a flood damaged it. Workers built it in 1820. They dug a canal for years."
    lines = t2t("extract", "--task", "temporal", "--preset", "fast", stdin=text).stdout.splitlines()
    page = view([json.loads(line) for line in lines], tab="Timeline")
    events = page.locator(".events li mark").all_inner_texts()
    assert events.index("built") < events.index("closed")
    assert events.index("damaged") < events.index("closed")
    assert [date for date in page.locator(".events time").all_inner_texts() if date] == ["1820", "1970"]
    page.locator(".events li", has_text="causes closed").click()
    expect(page.locator("aside")).to_contain_text("causes")
    expect(view(FACTS).get_by_role("tab", name="Timeline")).to_have_count(0)
