"""The Python package against the command line."""

import datetime
import itertools
import json
import math
import pickle
import re
import sqlite3
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest

import t2t
from t2t import _options

FIXTURES = Path(__file__).parents[1] / "fixtures" / "documents"
SENTENCE = "Marie Curie discovered radium."
FRENCH = "Le conseil municipal a décidé que les travaux de la coupole ne commenceront pas avant la fin de cette année."
NEWS = "Zoë Quill 🚀 founded Norvane in Oslo last year. After she left, the company bought Teltix."


@pytest.fixture(scope="module")
def extractor():
    return t2t.Extractor(threads=1)


def dicts(results):
    return [triple.to_dict() for result in results for triple in result]


def flags(options):
    return [
        f"--{name.replace('_', '-')}={','.join(it) if isinstance(it, list) else it}" for name, it in options.items()
    ]


@pytest.mark.parametrize(
    "options",
    [
        {"style": "full", "min_score": 0.2},
        {"task": "relation", "labels": ["founded", "acquired"], "preset": "fast", "min_score": 0, "top_k": 1},
        {"task": "typing", "labels": ["person", "company"], "preset": "fast"},
        {"task": "ner", "labels": ["person", "company", "city"], "preset": "fast"},
        {"task": "fact", "labels": ["founded"], "subject": "Zoë Quill"},
        {"task": "event", "preset": "fast"},
        {"task": "temporal", "date": datetime.date(2024, 5, 3), "preset": "fast"},
        {"task": "coref"},
    ],
    ids=lambda options: options.get("task", "oie"),
)
def test_every_task_gives_the_command_lines_triples(cli, options):
    records = [{"id": "a", "text": NEWS}, {"id": "b", "text": ""}, {"id": 7, "text": SENTENCE}]
    results = list(t2t.extract(records, **options))
    assert [result.id for result in results] == ["a", "b", "7"]
    assert dicts(results) == cli("extract", "--input-format=jsonl", *flags(options), records=records) != []


def test_attributes_are_the_keys_of_the_json(story):
    text = "🚀 " + story
    result = t2t.extract(text, explain=True)
    assert {triple.modality for triple in result} >= {None, "reported", "conditional"}
    for triple in result:
        line = triple.to_dict()
        assert json.loads(triple.to_json()) == line
        for key in ["task", "doc", "score", "modality", "group", "page", "explain", "decoding"]:
            assert getattr(triple, key) == line.get(key)
        assert (triple.negated, triple.estimated) == (line.get("negated", False), False)
        assert triple.sentence == t2t.Sentence(**line["sentence"])
        for role in ["subject", "relation", "object", "source", "condition"]:
            span = getattr(triple, role)
            assert (span and (span.text, span.entity, span.value)) == (
                (line[role]["text"], line[role].get("entity"), line[role].get("value")) if role in line else None
            )
            if span and role != "relation":
                assert " ".join(text[start:end] for start, end in span.pieces) == span.text
    assert pickle.loads(pickle.dumps(result)) == result
    assert len({*result, *pickle.loads(pickle.dumps(result))}) == len(result)


def test_a_bad_document_costs_only_its_own_result(extractor, caplog):
    bad = [
        None,
        5,
        b"bytes",
        math.nan,
        "\ud800",
        FRENCH,
        {"id": "x"},
        {"id": "y", "text": 3},
        {"id": "z", "text": "\ud800"},
    ]
    documents = [document for one in bad for document in (one, SENTENCE)]
    results = list(extractor.stream(documents))
    assert all(result.document is document for result, document in zip(results, documents, strict=True))
    assert [result.id for result in results[::2]] == ["0", "2", "4", "6", "8", "10", "x", "y", "z"]
    assert all(isinstance(result.error, t2t.InputError) and result.error.place == result.id for result in results[::2])
    assert all(result.error is None and result[0].object.text == "radium" for result in results[1::2])
    assert [record.getMessage() for record in caplog.records] == [str(result.error) for result in results[::2]]
    with pytest.raises(t2t.InputError, match="French") as raised:
        extractor(FRENCH)
    assert pickle.loads(pickle.dumps(raised.value)).cause == raised.value.cause


def test_a_skip_is_told(extractor, story, caplog):
    assert extractor(f"{story}\n\n{FRENCH}").foreign == {"French": 1}
    assert "skipped as French: 1" in caplog.text


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"task": "poetry"}, t2t.OptionsError, "possible values: oie"),
        ({"min_scor": 0.5}, t2t.OptionsError, "min_score"),
        ({"min_score": 2}, t2t.OptionsError, "from 0 to 1"),
        ({"labels": object()}, t2t.OptionsError, "object is not text"),
        ({"text_field": 3}, t2t.OptionsError, "text_field"),
        ({"labels": ["city"]}, t2t.OptionsError, "labels"),
        ({"model": FIXTURES}, t2t.ModelError, "documents"),
    ],
)
def test_bad_options_raise_their_own_class(options, error, message):
    with pytest.raises(error, match=message):
        t2t.Extractor(**options)


def test_the_typed_options_are_those_of_the_engine():
    def known(make):
        with pytest.raises(t2t.OptionsError) as raised:
            make(unknown=1)
        return set(re.search("the options are (.*)", str(raised.value))[1].split(", "))

    assert known(t2t.Extractor) == _options.Options.__annotations__.keys() - {"text_field", "id_field"}
    assert known(t2t.Verifier) == _options.VerifyOptions.__annotations__.keys() - {"schema"}
    assert known(t2t.Prober) == _options.ModelOptions.__annotations__.keys()


def test_records_come_from_where_users_keep_them():
    extractor, key = t2t.Extractor(text_field="body", id_field="key"), uuid.uuid4()
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    frame = pd.DataFrame({"key": [1, 2], "Body": [SENTENCE, None], "date": [pd.Timestamp("2020-01-02"), pd.NaT]})
    # A cursor refuses any other thread.
    cursor = database.execute("select 1 as key, ? as body, x'ff' as other union select 2, null, null", [SENTENCE])
    for rows in [cursor, frame, frame.itertuples(), pa.table(frame)]:
        results = list(extractor.stream(rows))
        assert [(result.id, len(result), result.error) for result in results] == [("1", 1, None), ("2", 0, None)]
    assert extractor({"key": key, "body": SENTENCE, "other": object()}).id == str(key)
    with pytest.raises(TypeError, match="iterable"):
        extractor.stream(SENTENCE)


def test_a_stream_is_lazy(extractor):
    counter = itertools.count()
    results = extractor.stream(SENTENCE for _ in counter)
    assert next(counter) == 0
    for _ in itertools.islice(results, 100):
        time.sleep(0.003)
    assert next(counter) < 1000


def test_results_do_not_wait_for_the_end_of_a_slow_source(extractor):
    results = []

    def source():
        for _ in range(500):
            if results:
                return
            time.sleep(0.02)
            yield SENTENCE

    for result in extractor.stream(source()):
        results.append(result)
    assert 0 < len(results) < 60


def test_a_source_that_fails_loses_nothing_before(extractor):
    def source():
        yield from [SENTENCE] * 70
        raise KeyError("the source's own")

    results = extractor.stream(source())
    assert len(list(itertools.islice(results, 70))) == 70
    with pytest.raises(KeyError, match="own"):
        next(results)


def test_threads_share_an_extractor_and_run_beside_it(extractor, story):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(extractor, [story] * 8)) == [extractor(story)] * 8
    worker, ticks = threading.Thread(target=extractor, args=[story * 40]), 0
    worker.start()
    while worker.is_alive():
        ticks += 1
        time.sleep(0.0001)
    # With the GIL held there would be a handful.
    assert ticks > 20


def test_a_pickle_takes_its_schema_along(tmp_path):
    schema = tmp_path / "types.txt"
    schema.write_text("person\nchemical element\n")
    extractor = t2t.Extractor(task="typing", schema=schema, preset="fast", top_k=1, min_score=0)
    pickled = pickle.dumps(extractor)
    schema.unlink()
    assert len(pickled) < 1000
    assert pickle.loads(pickled)(SENTENCE) == extractor(SENTENCE)
    assert {triple.object.text for triple in extractor(SENTENCE)} == {"person", "chemical element"}
    assert pickle.loads(pickled)._native() is pickle.loads(pickled)._native()


def test_files_give_the_command_lines_triples(cli, extractor, tmp_path):
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.7 and no more")
    (tmp_path / "b.jsonl").write_text((json.dumps({"id": "same", "text": SENTENCE}) + "\n") * 2)
    paths = [tmp_path, *(next(FIXTURES.glob(f"*.{ending}")) for ending in ["docx", "html", "pdf"])]
    results = list(extractor.read(paths))
    assert [result.id for result in results] == [str(tmp_path / "a.pdf"), "same", "same", *map(str, paths[1:])]
    assert [bool(result.error) for result in results] == [True] + [False] * 5
    assert dicts(results) == cli("extract", *paths, status=1)
    assert list(extractor.read([])) == []


def test_a_probe_gives_the_command_lines_answers(cli, caplog):
    def line(reply):
        return reply.cloze, [(answer.answer, answer.probability) for answer in reply.answers]

    def lines(*arguments):
        found = cli("probe", "--model", model, *arguments)
        return [(it["cloze"], [(each["answer"], each["probability"]) for each in it["answers"]]) for it in found]

    model, template = "distilbert/distilbert-base-uncased", "[X] was born in [Y]."
    prober = pickle.loads(pickle.dumps(t2t.Prober(model=model)))
    assert [line(prober("Paris is a [MASK].", top_k=3))] == lines("Paris is a [MASK].", "--top-k=3")
    replies = list(prober.stream(iter(["Dante", "", None, "Chopin"]), template=template, candidates=["rome", "warsaw"]))
    assert [bool(reply.error) for reply in replies] == [False, True, True, False]
    assert len(caplog.records) == 2
    asked = ["--template", template, "--subject=Dante", "--subject=Chopin", "--candidates=rome,warsaw"]
    assert [line(reply) for reply in replies[::3]] == lines(*asked)
    with pytest.raises(t2t.InputError):
        prober("There is no slot.")
    with pytest.raises(t2t.OptionsError, match="device"):
        prober("Paris is a [MASK].", device="cpu")


def test_expansion_and_verdicts_are_the_command_lines(cli):
    (expected,) = cli("expand", "Canada", "China", "--candidates=Peru,table,Kenya", "--top-k=2")
    expansion = t2t.expand(["Canada", "China"], candidates=["Peru", "table", "Kenya"], top_k=2)
    assert list(expansion.members.items()) == [(member["text"], member["score"]) for member in expected["members"]]

    triples = [["Marie Curie", "discovered", "radium"], ["radium", "discovered", "Marie Curie"]]
    verifier, expected = t2t.Verifier(), cli("verify", records=[{"text": SENTENCE, "triples": triples}])
    findings = verifier(SENTENCE, triples)
    assert [(it.verdict, it.score) for it in findings] == [(it["verdict"], it["score"]) for it in expected]
    assert findings[0].evidence.text == SENTENCE
    with pytest.raises(t2t.InputError, match="triple 0"):
        verifier(SENTENCE, ["abc"])
