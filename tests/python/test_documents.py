"""Inputs that other people's software wrote."""

import csv
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pypdf
import pytest

FIXTURES = Path(__file__).parents[1] / "fixtures" / "documents"
ROWS = [
    {"key": 1, "body": 'Café Nørr sells "rye", oats and figs.\n\nThe 🚀 club\tmeets in Malmö.', "tags": ["a"]},
    {"key": 2, "body": None, "tags": []},
    {"key": 3, "body": "Marie Curie discovered radium.", "tags": None},
]


def extract(t2t, path, *flags, status=0):
    done = t2t("extract", "--threads", 1, path, *flags, status=status)
    return [json.loads(line) for line in done.stdout.splitlines()], done.stderr


def test_every_kind_of_record_gives_the_same(t2t, tmp_path):
    folder, table = tmp_path / "records", pa.Table.from_pylist(ROWS)
    folder.mkdir()
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    (folder / "a.json").write_text(json.dumps(ROWS, indent=2))
    for name, dialect in [("a.csv", "excel"), ("a.tsv", "excel-tab")]:
        with (folder / name).open("w", newline="", encoding="utf-8-sig") as file:
            csv.writer(file, dialect).writerows([ROWS[0].keys(), *(row.values() for row in ROWS)])
    for packing in ["snappy", "zstd", "gzip", "lz4"]:
        pq.write_table(table, folder / f"{packing}.parquet", compression=packing, row_group_size=2)
    pq.write_table(table.set_column(1, "body", table["body"].cast(pa.binary())), folder / "binary.parquet")
    (folder / "a.parquet.gz").write_bytes(gzip.compress((folder / "zstd.parquet").read_bytes()))

    fields, files = ["--text-field", "body", "--id-field", "key"], len(list(folder.iterdir()))
    expected, _ = extract(t2t, folder / "a.jsonl", *fields)
    triples, _ = extract(t2t, folder, *fields, "--text-out", tmp_path / "text.jsonl")
    assert {triple["doc"] for triple in expected} == {"1", "3"}
    assert triples == expected * files
    texts = [json.loads(line) for line in (tmp_path / "text.jsonl").read_text(encoding="utf-8").splitlines()]
    assert texts == [{"id": str(row["key"]), "text": row["body"] or ""} for row in ROWS] * files


def test_a_bad_parquet_file_is_named(t2t, tmp_path):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "columns.parquet")
    pq.write_table(pa.table({"text": [" " * 50_000_000]}), tmp_path / "bomb.parquet", compression="zstd")
    pq.write_table(pa.table({"text": [ROWS[2]["body"]]}), tmp_path / "good.parquet")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "good.parquet").read_bytes()[:-20])
    triples, errors = extract(t2t, tmp_path, status=1)
    assert [Path(triple["doc"]).name for triple in triples] == ["good.parquet#1"]
    for message in ["bomb.parquet: it unpacks", '["key", "body", "tags"]', "cut.parquet: cannot be read"]:
        assert message in errors


@pytest.mark.parametrize("change", ["restrict", "turn"])
def test_a_pdf_gives_the_same_after_a_change_that_keeps_its_text(t2t, tmp_path, change):
    writer = pypdf.PdfWriter(clone_from=FIXTURES / "columns.pdf")
    if change == "restrict":
        writer.encrypt(user_password="", owner_password="owner")
    else:
        for page in writer.pages:
            page.rotate(90).transfer_rotation_to_content()
    writer.write(tmp_path / "a.pdf")
    expected, found = (extract(t2t, path)[0] for path in [FIXTURES / "columns.pdf", tmp_path / "a.pdf"])
    assert expected
    assert [triple | {"doc": ""} for triple in found] == [triple | {"doc": ""} for triple in expected]


def test_a_pdf_with_a_password_is_named(t2t, tmp_path):
    writer = pypdf.PdfWriter(clone_from=FIXTURES / "columns.pdf")
    writer.encrypt(user_password="secret")
    writer.write(tmp_path / "a.pdf")
    assert "a.pdf: it is encrypted" in extract(t2t, tmp_path, status=1)[1]
