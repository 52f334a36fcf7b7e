"""Each format of `t2t extract`, read back by software that knows nothing of t2t."""

import csv
import json
import re
from pathlib import Path

import jsonschema
import pyarrow.parquet
import pytest

ROOT = Path(__file__).parents[2]
SCHEMA = json.loads((ROOT / "docs/triple.schema.json").read_text(encoding="utf-8"))
RECORDS = {
    'a "quoted",\tname\r\n🚀': 'Helen Marsh founded the "Blue\tHarbour" club 🚀 in Leeds,\nand she named it Café 日本.',
    "=SUM(A1)": "=SUM(A1) is a formula that adds the numbers in a column.",
    "marks": "Teltix denied that it had bribed officials. If it rains, the club will cancel the race.",
    "example": (ROOT / "examples/observatory.txt").read_text(encoding="utf-8"),
}
INPUT = "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in RECORDS.items())
EXTRACT = ["extract", "--input-format", "jsonl", "--min-score", "0"]


def parsed(output):
    return [json.loads(line) for line in output.splitlines()]


def flat(triple):
    """The cells that the manual gives a triple."""
    row = {}
    for key, value in triple.items():
        if key != "explain" and isinstance(value, dict):
            row |= {key if part == "text" else f"{key}_{part}": cell for part, cell in value.items()}
        else:
            row[key] = value
    return {"negated": False, "estimated": False} | row


@pytest.fixture(scope="module")
def triples(t2t):
    found = parsed(t2t(*EXTRACT, "--explain", stdin=INPUT).stdout)
    assert {triple["doc"] for triple in found} == set(RECORDS)
    assert all(any(key in triple for triple in found) for key in ["negated", "modality", "source", "condition"])
    assert all(any(mark in triple["sentence"]["text"] for triple in found) for mark in ['"', "\t", "\n", "🚀", "=SUM"])
    return found


@pytest.mark.parametrize(("ending", "dialect"), [("csv", "excel"), ("tsv", "excel-tab")])
def test_rows_are_intact_and_hold_no_formula(t2t, tmp_path, triples, ending, dialect):
    path = tmp_path / f"out.{ending}"
    t2t(*EXTRACT, "--explain", "-o", path, stdin=INPUT)
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, dialect=dialect, strict=True))
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for row in rows for cell in row.values())
    for row, triple in zip(rows, map(flat, triples), strict=True):
        assert {name for name, cell in row.items() if cell} == set(triple)
        for name, value in triple.items():
            if isinstance(value, str):
                assert row[name] == ("'" + value if value.startswith("=") else value)
            else:
                assert json.loads(row[name]) == value


def test_parquet_is_intact_and_typed(t2t, tmp_path, triples):
    (tmp_path / "in.jsonl").write_text(INPUT, encoding="utf-8")
    t2t(*EXTRACT, "--explain", "-o", tmp_path / "piped.parquet", stdin=INPUT)
    t2t(*EXTRACT, "--explain", "-o", tmp_path / "out.parquet", tmp_path / "in.jsonl")
    assert (tmp_path / "piped.parquet").read_bytes() == (tmp_path / "out.parquet").read_bytes()
    rows = pyarrow.parquet.read_table(tmp_path / "out.parquet").to_pylist()
    for row, triple in zip(rows, map(flat, triples), strict=True):
        assert row.pop("score") == pytest.approx(triple.pop("score"))
        cells = {name: cell for name, cell in row.items() if cell is not None}
        cells |= {name: json.loads(cell) for name, cell in cells.items() if name.endswith(("spans", "explain"))}
        assert cells == triple


def test_parquet_of_several_row_groups_is_whole(t2t, tmp_path):
    towns = ", ".join(["Leeds", "York", "Bath", "Hull", "Derby", "Dover", "Ely"])
    text = f"Ann, Bob, Carl, Dora and Eve visited {towns} and Wells.\n"
    each = len(t2t("extract", stdin=text).stdout.splitlines())
    count = 33_000 // each + 1
    t2t("extract", "--input-format", "lines", "-o", tmp_path / "out.parquet", stdin=text * count)
    file = pyarrow.parquet.ParquetFile(tmp_path / "out.parquet")
    assert file.num_row_groups == 2
    assert file.read()["doc"].to_pylist() == [f"stdin:{line + 1}" for line in range(count) for _ in range(each)]


def test_no_triples_still_have_their_columns(t2t, tmp_path):
    t2t("extract", "-o", tmp_path / "out.parquet")
    table = pyarrow.parquet.read_table(tmp_path / "out.parquet")
    assert table.num_rows == 0
    assert list(csv.reader(t2t("extract", "--format", "csv").stdout.splitlines())) == [table.column_names]


def test_stanfords_layouts_split_as_their_scripts_do(t2t, triples):
    runs = {name: t2t(*EXTRACT, "--format", name, stdin=INPUT) for name in ["default", "ollie", "reverb"]}
    default, reverb = ([line.split("\t") for line in runs[name].stdout.splitlines()] for name in ["default", "reverb"])
    ollie = [re.fullmatch(r"(\d\.\d{3}): \((.*); (.*); (.*)\)", line) for line in runs["ollie"].stdout.splitlines()]
    asserted = [triple for triple in triples if "modality" not in triple]
    assert all(f"left out {len(triples) - len(asserted)} triples" in run.stderr for run in runs.values())
    for triple, short, match, fields in zip(asserted, default, ollie, reverb, strict=True):
        texts = [" ".join(triple[slot]["text"].split()) for slot in ["subject", "relation", "object"]]
        assert short == list(match.groups()) == [fields[11], *fields[2:5]] == [f"{triple['score']:.3f}", *texts]
        words = fields[12].split(" ")
        assert len(fields) == 17
        assert len(words) == len(fields[13].split(" "))
        if "spans" not in triple["subject"]:
            assert "".join(words[int(fields[5]) : int(fields[6])]) == texts[0].replace(" ", "")


def test_the_schema_holds_for_every_task(t2t):
    jsonschema.Draft202012Validator.check_schema(SCHEMA)
    validator = jsonschema.Draft202012Validator(SCHEMA)
    refusal = t2t("extract", "--task", "?", status=2).stderr
    tasks = re.search(r"\[possible values: (.*?)\]", refusal)[1].split(", ")
    assert set(tasks) <= set(SCHEMA["properties"]["task"]["enum"])
    text = "Ada Marsh was born in Leeds in 1950. She founded Teltix before she moved to Paris. Norvane bought Teltix."
    stdin = json.dumps({"text": text, "subject": "Ada Marsh", "relation": "born in"})
    runs = [(["--task", task, "--preset", "fast"], stdin) for task in tasks]
    for flags, stdin in [*runs, (["--style", "full"], INPUT)]:
        found = parsed(t2t(*EXTRACT, "--explain", *flags, stdin=stdin).stdout)
        assert found, flags
        for triple in found:
            validator.validate(triple)
    for fault in [{"score": 2}, {"v": 2}, {"extra": 1}, {"subject": {"text": "it", "start": 0}}]:
        assert not validator.is_valid(found[0] | fault)
