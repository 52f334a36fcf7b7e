"""Ray and Spark, each on a cluster of its own on loopback."""

import hashlib
import os
import signal
import sys
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import t2t
from t2t._rows import Rows

FRENCH = "Le conseil municipal a décidé que les travaux de la coupole ne commenceront pas avant la fin de cette année."
SENTENCE = "Marie Curie discovered radium."
FIELDS = {"text_field": "body", "id_field": "key"}


@pytest.fixture(scope="module")
def corpus(cli, story, tmp_path_factory):
    """A folder of Parquet files, and the rows that it should give: the command line's, and those of two bad texts."""
    folder, files = tmp_path_factory.mktemp("corpus"), 12
    (folder / "in").mkdir()
    texts = [f"{story} Norvane 🚀 sold {number} maps." for number in range(117)] + [None, FRENCH, f"{story}\n{FRENCH}"]
    table = pa.table({"key": range(len(texts)), "body": texts, "other": [[1.5]] * len(texts)})
    for part, batch in enumerate(table.to_batches(len(texts) // files)):
        pq.write_table(pa.table(batch), folder / "in" / f"{part}.parquet")
    cli("extract", folder / "in", "--text-field=body", "--id-field=key", "-o", folder / "cli.parquet", status=1)
    return str(folder / "in"), pq.read_table(folder / "cli.parquet")


def assert_same(table, expected):
    def rows(table):
        return Counter(tuple(row.values()) for row in table.to_pylist())

    is_triple = table["subject"].is_valid()
    assert table.column_names == [*expected.column_names, "error", "warning"]
    assert table.select(expected.column_names).schema.types == expected.schema.types
    assert rows(table.filter(is_triple).select(expected.column_names)) == rows(expected)
    notes = table.filter(table["subject"].is_null()).sort_by("doc").select(["doc", "error", "warning"]).to_pylist()
    assert [note["doc"] for note in notes] == ["118", "119"]
    assert "look like French" in notes[0]["error"]
    assert (notes[1]["error"], notes[1]["warning"]) == (None, "sentences skipped as French: 1")


def test_a_bad_row_becomes_an_error_row():
    texts = pa.array([SENTENCE.encode(), b"\xff", SENTENCE.encode(), SENTENCE.encode()]).view(pa.string())
    mentions = [None, None, [{"start": 0, "end": 99}], [{"start": 0, "end": 11}]]
    batch = pa.table({"Text": texts, "id": [None, "bytes", "offsets", "given"], "mentions": mentions})
    (table,) = Rows({"task": "typing", "labels": ["person"], "preset": "fast", "min_score": 0}).tables([batch])
    errors = {row["doc"]: row["error"] for row in table.to_pylist()}
    assert {doc for doc, error in errors.items() if error} == {"bytes", "offsets"}
    assert errors.keys() == {"bytes", "offsets", "given", hashlib.sha256(SENTENCE.encode()).hexdigest()}
    with pytest.raises(t2t.OptionsError, match="text_field"):
        Rows({}).columns(["body"])


@pytest.fixture
def ray(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benches")
    from cluster_local import local_ray

    # The cards are only counted.
    with local_ray(num_cpus=2, num_gpus=2) as ray:
        import t2t.ray  # noqa: F401

        yield ray


def test_ray_survives_a_killed_worker_and_shares_out_gpus(ray, corpus, tmp_path, monkeypatch):
    class Dying(t2t.ray._Extract):
        """One worker is killed in its second batch, when it has handed on a table of that."""

        def __call__(self, batch):
            with (tmp_path / "batches").open("a") as log:
                print(os.getpid(), id(self._rows._extractor._native()), file=log)
            self.batches = getattr(self, "batches", 0) + 1
            yield from super().__call__(batch)
            if self.batches == 2:
                try:
                    (tmp_path / "killed").touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    class Counting(t2t.ray._Extract):
        def __init__(self, rows, threads):
            rows._extractor._native = lambda: None
            super().__init__(rows, threads)
            Path(tmp_path, f"{rows._extractor._options['device']} {os.environ['CUBECL_WGPU_DEFAULT_DEVICE']}").touch()

        def __call__(self, batch):
            return batch

    folder, expected = corpus
    monkeypatch.setattr(t2t.ray, "_Extract", Dying)
    triples = t2t.ray.extract(ray.data.read_parquet(folder), workers=2, batch_rows=10, device="cpu", **FIELDS)
    triples.write_parquet(tmp_path / "out")
    assert (tmp_path / "killed").exists()
    assert_same(pq.read_table(tmp_path / "out"), expected)
    loads = {*(tmp_path / "batches").read_text().splitlines()}
    assert len(loads) == len({load.split()[0] for load in loads}) <= 3

    monkeypatch.setattr(t2t.ray, "_Extract", Counting)
    monkeypatch.setattr(ray.data.DataContext.get_current(), "wait_for_min_actors_s", 120)
    t2t.ray.extract(ray.data.from_items([{"text": SENTENCE}]), workers=2).materialize()
    assert sorted(path.name for path in tmp_path.glob("gpu *")) == ["gpu DiscreteGpu(0)", "gpu DiscreteGpu(1)"]


@pytest.fixture
def spark(monkeypatch):
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    from pyspark.sql import SparkSession

    import t2t.spark  # noqa: F401

    settings = {
        "spark.ui.enabled": "false",
        "spark.driver.host": "127.0.0.1",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "7",
        # Java's second compiler costs more than it gains in a minute.
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
    }
    # Two cores, and two tries for each task.
    with SparkSession.builder.master("local[2, 2]").config(map=settings).getOrCreate() as session:
        yield session


def test_spark_gives_the_command_lines_rows_though_a_worker_is_killed(spark, corpus, tmp_path, monkeypatch):
    def dying(rows, batches):
        for batch in t2t.spark._extract(rows, batches):
            yield batch
            try:
                (tmp_path / "killed").touch(exist_ok=False)
            except FileExistsError:
                continue
            os.kill(os.getpid(), signal.SIGKILL)

    folder, expected = corpus
    with monkeypatch.context() as patch:
        patch.setattr(t2t.spark, "partial", lambda _, rows: lambda batches: dying(rows, batches))
        t2t.spark.extract(spark.read.parquet(folder), **FIELDS).write.parquet(str(tmp_path / "retried"))
    assert (tmp_path / "killed").exists()
    t2t.spark.extract(spark.read.parquet(folder), **FIELDS).write.parquet(str(tmp_path / "out"))
    for name in ["retried", "out"]:
        assert_same(pq.read_table(tmp_path / name), expected)
