"""What is measured. Each section yields rows of the table."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from peers_compare import Contenders, Figure, Row, Unit, compare
from peers_process import CORES, Finished, execute
from peers_texts import CORPORA, Texts

RATE = Unit("sentences/s", more_is_better=True)
LATENCY = Unit("ms", more_is_better=False)
MEMORY = Unit("MB", more_is_better=False)
THROUGHPUT = Unit("kB/s", more_is_better=True)
ALL_CORES = len(CORES)


@dataclass(frozen=True)
class Setup:
    binary: Path
    texts: Texts
    # Called when a peer is needed, so that the sections with none install nothing.
    python: Callable[[], Path]
    scratch: Path
    device: str
    presets: list[str]
    corpora: list[str]
    rounds: int
    sentences: int
    # The sizes of the small and the large text whose memory use is compared.
    megabytes: tuple[float, float]

    def thread_counts(self) -> list[int]:
        return sorted({1, ALL_CORES}) if self.device == "cpu" else [ALL_CORES]

    def mixed_text(self) -> Path:
        return self.texts.sentences(list(CORPORA), self.sentences)

    def one_sentence(self) -> Path:
        return self.texts.sentences(["CaRB"], 1)

    def warm_up(self) -> None:
        """Keeps the download of t2t's models out of the timings."""
        for preset in self.presets:
            self.extract(preset, self.one_sentence(), ALL_CORES)

    def options(self, preset: str, threads: int) -> list[object]:
        return ["--preset", preset, "--threads", threads, "--device", self.device]

    def extract(self, preset: str, file: Path, threads: int, input_format: str = "lines") -> Finished:
        formats = ["--input-format", input_format, "--format", "jsonl"]
        return execute([self.binary, "extract", *self.options(preset, threads), *formats, file], threads)

    def extract_rate(self, preset: str, file: Path, threads: int) -> float:
        return self.sentences / self.extract(preset, file, threads).seconds

    def encode(self, preset: str, file: Path, threads: int) -> dict[str, Any]:
        command = [self.binary, "bench", "encoder", "--data", file, *self.options(preset, threads), "--json"]
        return execute(command, threads, capture=True).result()

    def peer(self, script: str, threads: int, *arguments: object) -> Finished:
        command = [self.python(), Path(__file__).with_name(script), *arguments, "--threads", threads]
        return execute(command, threads, capture=True)

    def peer_rate(self, script: str, threads: int, *arguments: object) -> float:
        """By the peer's own clock, which leaves out its start and the loading of its model."""
        return self.sentences / float(self.peer(script, threads, *arguments).result()["seconds"])


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def spacy_name(setup: Setup) -> str:
    """With its version. The run also brings spaCy's files into the page cache."""
    return str(setup.peer("peers_spacy.py", 1, setup.one_sentence()).result()["name"])


def end_to_end(setup: Setup) -> Iterator[Row]:
    """t2t's whole process against spaCy's parse alone."""
    spacy = spacy_name(setup)
    for corpus in setup.corpora:
        file = setup.texts.sentences([corpus], setup.sentences)
        for threads in setup.thread_counts():
            ours = {f"t2t {preset}": partial(setup.extract_rate, preset, file, threads) for preset in setup.presets}
            peers = {spacy: partial(setup.peer_rate, "peers_spacy.py", threads, file, "--warm-up")}
            yield from compare(f"end to end, {corpus}, {plural(threads, 'thread')}", RATE, ours, peers, setup.rounds)


def encoder(setup: Setup) -> Iterator[Row]:
    """The encoder alone, against the same layers on other runtimes and against the arithmetic floor."""
    file = setup.mixed_text()

    def rate(preset: str, threads: int) -> float:
        return float(setup.encode(preset, file, threads)["score"])

    for preset in setup.presets:
        model = setup.encode(preset, file, ALL_CORES)
        # A preset that reads only the embeddings has no layer to compare.
        for threads in setup.thread_counts() if model["layers"] else []:
            case = f"encoder, {plural(model['layers'], 'layer')} of {model['model']}, {plural(threads, 'thread')}"
            ours = {f"t2t {preset}": partial(rate, preset, threads)}
            yield from compare(case, RATE, ours, encoder_peers(setup, model, file, threads), setup.rounds)


def encoder_peers(setup: Setup, model: dict[str, Any], file: Path, threads: int) -> Contenders:
    """Each runtime at its best batch size, then the floor. `model` is what `t2t bench encoder` printed."""
    peers: dict[str, Callable[[], float]] = {}
    for runtime in ["torch-f32", "onnx-int8"] if setup.device == "cpu" else ["torch-f16-gpu"]:
        arguments = [runtime, file, "--model", model["model"], "--revision", model["revision"]]
        arguments += ["--layers", model["layers"], "--scratch", setup.scratch]
        tuned = setup.peer("peers_encoder.py", threads, *arguments).result()
        print(f"{tuned['name']} reads {tuned['pieces']:,} pieces, and t2t {model['pieces']:,}", file=sys.stderr)
        measure = partial(setup.peer_rate, "peers_encoder.py", threads, *arguments, "--batch", tuned["batch"])
        peers[f"{tuned['name']}, batch {tuned['batch']}"] = measure

    def floor() -> float:
        product = setup.peer("peers_floor.py", threads, setup.device).result()
        return float(setup.sentences * product["operations_per_second"] / model["operations"])

    return {**peers, f"arithmetic floor, {model['operations'] / setup.sentences / 1e6:,.0f} MOP a sentence": floor}


def startup(setup: Setup) -> Iterator[Row]:
    """One sentence, from process start to exit."""
    file = setup.one_sentence()

    def milliseconds(run: Callable[..., Finished], *arguments: object) -> float:
        return 1000 * run(*arguments).seconds

    ours = {f"t2t {preset}": partial(milliseconds, setup.extract, preset, file, ALL_CORES) for preset in setup.presets}
    peers = {spacy_name(setup): partial(milliseconds, setup.peer, "peers_spacy.py", 1, file)}
    yield from compare("one sentence, start to exit", LATENCY, ours, peers, setup.rounds)


def scaling(setup: Setup) -> Iterator[Row]:
    """Two threads against one."""
    if ALL_CORES < 2 or setup.device != "cpu":
        print("scaling: skipped, as it needs --device cpu and two cores", file=sys.stderr)
        return
    for preset in setup.presets:
        rate = partial(setup.extract_rate, preset, setup.mixed_text())
        two, one = ({f"t2t {preset}, {plural(threads, 'thread')}": partial(rate, threads)} for threads in (2, 1))
        yield from compare("two threads against one", RATE, two, one, setup.rounds)


def memory(setup: Setup) -> Iterator[Row]:
    """Whether more text, or a text with no line ends, costs more memory or more time a byte. First preset only."""
    preset = setup.presets[0]

    def measure(megabytes: float, layout: str, separator: str) -> tuple[Figure, Figure]:
        name = f"t2t {preset}, {megabytes:g} MB {layout}"
        print(f"memory: {name}", file=sys.stderr)
        file = setup.texts.prose(megabytes, separator)
        run = setup.extract(preset, file, ALL_CORES, input_format="text")
        return Figure.of(name, [run.peak_bytes / 1e6]), Figure.of(name, [file.stat().st_size / 1e3 / run.seconds])

    small, large = setup.megabytes
    small_peak, small_speed = measure(small, "in paragraphs", "\n\n")
    for layout, separator in [("in paragraphs", "\n\n"), ("on one line", " ")]:
        peak, speed = measure(large, layout, separator)
        yield Row.of("peak memory", MEMORY, peak, small_peak)
        yield Row.of("speed on large input", THROUGHPUT, speed, small_speed)


SECTIONS: dict[str, Callable[[Setup], Iterator[Row]]] = {
    "end-to-end": end_to_end,
    "encoder": encoder,
    "startup": startup,
    "scaling": scaling,
    "memory": memory,
}
