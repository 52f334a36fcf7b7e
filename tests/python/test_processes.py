"""The package in interpreters of its own: import, the command, signals, forks and exit."""

import json
import signal
import sys
import time
from textwrap import dedent
from urllib.request import ProxyHandler, build_opener

import pytest

# Only a hang takes this long.
PATIENCE = 120


def output(process, stdin="", status=0):
    out, errors = process.communicate(stdin, PATIENCE)
    assert process.returncode == status, errors
    return out


def test_importing_loads_no_other_package(python):
    code = "import sys; before = set(sys.modules); import t2t; print(*sys.modules.keys() - before)"
    loaded = {name.partition(".")[0] for name in output(python("-c", code)).split()}
    assert loaded - sys.stdlib_module_names == {"t2t"}


def test_the_command_is_the_whole_command_line(python, t2t, story, tmp_path):
    (tmp_path / "a.md").write_text(story)
    (tmp_path / "b.pdf").write_text("%PDF-1.7 and no more")
    for arguments, status in [(["extract", tmp_path], 1), (["--help"], 0), (["extract", "--task=poetry"], 2)]:
        assert output(python("-m", "t2t", *arguments), status=status) == t2t(*arguments, status=status).stdout


def test_documents_are_read_in_a_child(python, tmp_path):
    (tmp_path / "a.md").write_text("Marie Curie discovered radium.")
    code = "import sys, t2t, resource; print(len(*t2t.Extractor().read(sys.argv[1])), resource.getrusage(-1).ru_maxrss)"
    triples, child_memory = map(int, output(python("-c", code, tmp_path)).split())
    assert triples == 1
    assert child_memory > 0


@pytest.mark.parametrize(("flags", "status"), [([], -signal.SIGINT), (["-o", "triples.jsonl"], 130)])
def test_ctrl_c_ends_the_command(python, story, tmp_path, monkeypatch, flags, status):
    monkeypatch.chdir(tmp_path)
    process = python("-m", "t2t", "extract", "--threads=1", *flags)
    # More than a pipe holds, so the command is reading by the end of it. Its triples fit in one.
    process.stdin.write(story + "\n" * 500_000)
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == status
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_stops_a_long_document_and_its_threads(python, story):
    code = """
        import json, os, sys, time, t2t
        extractor, text = t2t.Extractor(threads=1), json.loads(sys.argv[1])
        try:
            print(flush=True)
            extractor(text * 25_000)
        except KeyboardInterrupt as error:
            kept = error
        before = None
        while before is None or time.process_time() - before > 0.01:
            before = time.process_time()
            time.sleep(0.3)
        print(time.process_time(), len(extractor(text)))
    """
    process = python("-c", dedent(code), json.dumps(story))
    process.stdout.readline()
    time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    seconds, triples = map(float, output(process).split())
    # The whole document takes minutes.
    assert seconds < 20
    assert triples > 0


def test_forks_and_exit_do_not_hang_on_a_live_stream(python, tmp_path):
    code = """
        import itertools, multiprocessing, os, threading, t2t
        TEXT = "Marie Curie discovered radium."
        if __name__ == "__main__":
            extractor = t2t.Extractor(task="coref", threads=1)
            live = t2t.extract(itertools.repeat(TEXT), threads=1)
            next(live)
            for method in ["fork", "spawn"]:
                with multiprocessing.get_context(method).Pool(1) as pool:
                    story = TEXT + " She won a prize."
                    assert pool.map(extractor, [story]) == [extractor(story)] and extractor(story)
            if os.fork() == 0:
                try:
                    next(live)
                except t2t.Error:
                    os._exit(len(t2t.extract(TEXT, threads=1)))
                os._exit(0)
            assert os.waitstatus_to_exitcode(os.wait()[1]) == 1
            next(live)
            threading.Thread(target=lambda: all(t2t.extract(itertools.repeat(TEXT), threads=1)), daemon=True).start()
            print("done")
    """
    (tmp_path / "main.py").write_text(dedent(code))
    assert output(python(tmp_path / "main.py")) == "done\n"


def test_the_command_serves(python):
    # The server starts itself again, which here means the interpreter.
    process = python("-m", "t2t", "serve", "--port=0", "--threads=1")
    address = process.stderr.readline().split()[-1]
    assert address.startswith("http://127.0.0.1:")
    body = json.dumps({"documents": ["Marie Curie discovered radium."]}).encode()
    with build_opener(ProxyHandler({})).open(f"{address}/extract", body, PATIENCE) as answer:
        assert b'"radium"' in answer.read()
    process.send_signal(signal.SIGINT)
    assert process.wait(PATIENCE) == 0
