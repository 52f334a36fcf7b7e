"""`t2t serve`: its page in headless Chromium, and its OpenAPI document against real answers."""

import json
import os
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from playwright.sync_api import expect

EXAMPLE = (Path(__file__).parents[2] / "examples" / "observatory.txt").read_text(encoding="utf-8")
FRENCH = "Il pleut beaucoup dans la ville et les gens sont tristes."
GPT = "distilbert/distilgpt2@2290a62682d06624634c1f46a6ad5be0f47f38aa"
TOKEN = "sesame"
SLOW = {"timeout": 60_000}


@contextmanager
def serving(*flags):
    command = [os.environ.get("T2T", "t2t"), "serve", "--port", "0", "--threads", "1", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield next(line for line in process.stderr if line.startswith("listening")).split("//")[1].strip()
        finally:
            process.kill()


@pytest.fixture(scope="module")
def address():
    with serving("--token", TOKEN, "--probe-model", GPT, "--max-body", "100000") as own:
        yield own


def ask(address, path, body=None, token=TOKEN):
    connection = HTTPConnection(address)
    connection.request("POST" if body else "GET", path, body and json.dumps(body), {"Authorization": f"Bearer {token}"})
    response = connection.getresponse()
    answer = response.status, json.load(response)
    connection.close()
    return answer


@pytest.fixture(scope="module")
def api(address):
    return ask(address, "/openapi.json", token="")[1]


def validator(api, described):
    """For a request body or a response."""
    if "$ref" in described:
        described = api["components"]["responses"][described["$ref"].rpartition("/")[2]]
    return Draft202012Validator(described["content"]["application/json"]["schema"] | {"components": api["components"]})


def exchange(api, address, path, body=None, **keys):
    """The status, after checking the answer against its description."""
    status, answer = ask(address, path, body, **keys)
    responses = api["paths"][path]["post" if body else "get"]["responses"]
    validator(api, responses.get(str(status)) or responses["default"]).validate(answer)
    return status


def test_schemas_are_valid_and_examples_are_answered(api, address):
    for schema in api["components"]["schemas"].values():
        Draft202012Validator.check_schema(schema)
    assert api["security"] == [{"token": []}]
    assert exchange(api, address, "/health") == 200
    for path in ["/extract", "/probe"]:
        request = api["paths"][path]["post"]["requestBody"]
        for example in request["content"]["application/json"]["examples"].values():
            validator(api, request).validate(example["value"])
            assert exchange(api, address, path, example["value"]) == 200


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("/extract", {"id": 3, "text": f"{EXAMPLE} {FRENCH}\n\nx = f(3);", "options": {"explain": True}}, 200),
        ("/extract", {"documents": ["", FRENCH, {"text": EXAMPLE}], "options": {"date": "2024-05-08"}}, 200),
        ("/extract", {"text": EXAMPLE, "options": {"task": "ner", "mode": "embed", "labels": ["city", "person"]}}, 200),
        ("/extract", {"text": FRENCH}, 422),
        ("/extract", {"text": "a" * 100_000}, 413),
        ("/extract", {"text": "a", "task": "ner"}, 400),
        ("/extract", {"text": "a", "options": {"min_score": 2}}, 400),
        ("/extract", {"text": "a", "options": {"top_k": 1000}}, 400),
        ("/extract", {"text": "a", "options": {"style": "long"}}, 400),
        ("/extract", {"text": "a", "options": {"schema": "own.toml"}}, 400),
        ("/extract", {"text": "a", "options": {"model": "gpt2"}}, 400),
        ("/probe", {"clozes": ["No slot.", "[MASK] and [MASK]."], "options": {"candidates": "salt,pepper"}}, 200),
        ("/probe", {"subject": "Rome", "options": {"template": ["[X] is in [Y]", "[X] lies in [Y]"]}}, 200),
        ("/probe", {"cloze": "No slot."}, 422),
        ("/probe", {"cloze": "A [MASK]", "options": {"train": "facts.jsonl"}}, 400),
    ],
)
def test_the_document_and_the_server_agree(api, address, path, body, status):
    assert exchange(api, address, path, body) == status
    assert validator(api, api["paths"][path]["post"]["requestBody"]).is_valid(body) == (status != 400)
    assert exchange(api, address, path, body, token="wrong") == 401


@pytest.fixture
def page(browser):
    """It must not fail, breach its policy, or ask anything of another server."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda message: "status of 4" in message.text or faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request))
    yield page
    page.context.close()
    assert not faults


def paste(page, text):
    page.get_by_role("textbox", name="Text").fill(text)
    page.get_by_role("button", name="Extract").click()


def test_pasted_text_is_shown_with_its_triples(t2t, page):
    text = "😀 <img src=x>\n\nZoë Quill founded Norvane. Norvane does not sell boats."
    count = len(t2t("extract", stdin=text).stdout.splitlines())
    with serving("--max-engines", "1") as address:
        page.goto(f"http://{address}/")
        expect(page.locator("form label")).to_have_count(0)
        paste(page, text)
        expect(page.get_by_role("status")).to_have_text(f"{count} triples, 1 document", **SLOW)
        expect(page.locator(".prose")).to_have_text(text)
        expect(page.locator("mark.object").first).to_have_text("Norvane")
        expect(page.locator("img")).to_have_count(0)
        page.get_by_role("tab", name="Graph").click()
        expect(page.locator(".edge").first).to_be_visible()


def test_the_page_takes_a_token_and_options_and_tells_what_went_wrong(address, page):
    page.goto(f"http://{address}/")
    alert, labels = page.get_by_role("alert"), page.get_by_label("Labels")
    page.get_by_label("Token").fill("wrong")
    paste(page, EXAMPLE)
    expect(alert).to_contain_text("token is missing or wrong")

    page.get_by_label("Token").fill(TOKEN)
    paste(page, f"{EXAMPLE} {FRENCH}")
    expect(alert).to_have_text("Skipped 1 sentence as French.", **SLOW)
    expect(labels).to_be_disabled()

    page.get_by_label("Task").select_option("temporal")
    labels.press_sequentially("up/down")
    labels.press("Enter")
    expect(alert).to_contain_text("no relation `up/down`", **SLOW)
