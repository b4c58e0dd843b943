import json
import re
from pathlib import Path

import pytest
from cli import querist_command
from servers import run
from websites import website

import querist

CORPUS = Path(__file__).parents[4] / "shared" / "corpus" / "openapi"
LOCAL = [{"url": "http://localhost:8000/v1"}]


def content(schema, kind="application/json", **more):
    return {"content": {kind: {"schema": schema, **more}}}


def fields(**properties):
    return {"required": list(properties), "properties": properties}


@pytest.fixture
def document(tmp_path):
    def write(paths, servers=LOCAL, **more):
        text = json.dumps({"openapi": "3.1.0", "servers": servers, "paths": paths, **more})
        (tmp_path / "api.json").write_text(text)
        return tmp_path / "api.json"

    return write


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("link-example.json", 6),
        ("petstore-expanded.yaml", 4),
        ("realworld.yml", 19),
        ("tictactoe.yaml", 5),
    ],
)
def test_public_documents(init, tmp_path, monkeypatch, name, count):
    if not CORPUS.exists():
        pytest.skip("the corpus is absent")
    assert "give a test instance with --url" in init(CORPUS / name)
    with website(lambda _: 200) as site:
        init(CORPUS / name, "--url", site.url)
        for variable in re.findall(r"env\.(\w+)", (tmp_path / "s.toml").read_text()):
            monkeypatch.setenv(variable, "a-secret")
        with querist.connect(tmp_path / "s.toml") as system:
            assert run(system, *system.alphabet) == ["200"] * count
    assert not any(re.search("[{}]|//", path) for _, path, _, _ in site.requests)


@pytest.mark.parametrize(
    ("server", "options", "url"),
    [
        ("http://ann:pw@127.0.0.1:81/v1/?key=1", [], "http://127.0.0.1:81/v1"),
        ("http://[::1]:81", [], "http://[::1]:81"),
        ("https://api.test/v1", ["--url", "http://localhost:1"], "http://localhost:1/v1"),
        ("https://api.test/v1", ["--url", "http://localhost:1/"], "http://localhost:1/"),
        ("/v1", ["--server", "app {{port}}"], "http://127.0.0.1:{{port}}/v1"),
        ("https://api.test", [], None),
        ("http://localhost.test", [], None),
        ("http://localhost@api.test", [], None),
        ("/v1", [], None),
    ],
)
def test_only_a_local_address_is_taken(init, document, server, options, url):
    keys = init(document({"/": {"get": {}}}, [{"url": server}]), *options)
    assert "--url" in keys if url is None else keys["url"] == url


def test_ids_flow_from_replies_to_requests(init, document):
    number = {"type": "integer"}
    made = {"201": content(fields(owner=fields(id=number), id=number))}
    identifier = [{"name": "id", "in": "path", "schema": number, "example": 1}]
    paths = {
        "/pets": {"post": {"operationId": "addPet", "responses": made}},
        "/pets/{id}": {"parameters": identifier, "delete": {"operationId": "deletePet"}},
        "/orders": {"post": {"requestBody": content(fields(petId=number))}},
        "/orders/{id}": {"get": {"tags": ["Orders"]}},
        "/test/reset": {"post": {}},
    }
    keys = init(document(paths))
    assert keys["inputs"]["addPet"]["capture"] == {"pet_id": "$.id"}
    assert keys["inputs"]["deletePet"]["send"] == "DELETE /pets/{{pet_id}}"
    assert keys["inputs"]["post_orders"]["json"] == {"petId": "{{pet_id}}"}
    assert (keys["numbers"], keys["variables"]["pet_id"]) == (["pet_id"], "0")
    assert keys["reset"] == ["POST /test/reset"]
    undeclared = keys["inputs"]["post_orders"]["capture"]["order_id"]
    assert re.search(undeclared, '201 Created\n\n{"id": 7}')[1] == "7"
    chosen = init(document(paths), "--tag", "orders")["inputs"]
    assert list(chosen) == ["addPet", "post_orders", "get_orders_id"]


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "integer", "exclusiveMinimum": 5}, 6),
        ({"type": "integer", "maximum": 0, "exclusiveMaximum": True}, -1),
        ({"type": "integer", "minimum": 7, "multipleOf": 5}, 10),
        ({"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1}, 0.5),
        ({"anyOf": [{"type": "null"}, {"type": "boolean"}]}, True),
        ({"type": ["null", "string"], "format": "date"}, "2030-01-01"),
        ({"type": "string", "pattern": "^[A-Z]{3}$"}, "AAA"),
        ({"type": "string", "maxLength": 2}, "a"),
        ({"type": "string", "example": 12}, "12"),
        ({"type": "array", "minItems": 2, "items": {"enum": ["x", "y"]}}, ["x", "x"]),
        ({"allOf": [fields(a={"const": 1}), fields(id={"readOnly": True})]}, {"a": 1}),
        ({"example": {"a": None, "b": ["it's \\e \x1b"]}}, {"b": ["it's \\e \x1b"]}),
    ],
)
def test_values_fit_their_schemas(init, document, schema, value):
    keys = init(document({"/": {"post": {"requestBody": content(fields(x=schema))}}}))
    assert keys["inputs"]["post"]["json"] == {"x": value}


def test_credentials_are_never_copied(init, document):
    example = {"email": "ann@shop.test", "password": "sesame", "options": {"apiKey": "abc123"}}
    schema = fields(email={"type": "string"}, password={"type": "string"})
    schemes = {"key": {"type": "apiKey", "in": "query", "name": "api_key"}}
    paths = {
        "/login": {"post": {"requestBody": content(schema, example=example)}},
        "/me": {"get": {"security": [{"key": []}]}},
    }
    inputs = init(document(paths, components={"securitySchemes": schemes}))["inputs"]
    assert inputs["get_me"]["send"] == "GET /me?api_key={{env.APP_API_KEY}}"
    assert inputs["post_login"]["json"] == {
        "email": "{{env.APP_USER}}",
        "password": "{{env.APP_PASSWORD}}",
        "options": {"apiKey": "{{env.APP_API_KEY}}"},
    }


def test_text_from_the_source_stays_text(init, document, tmp_path):
    operation = {
        "operationId": 'a"]\nserver = ["x',
        "summary": 'one\nreset_command = ["x"]\x1b',
        "requestBody": content({}, example={"note": "{{env.HOME}} {{{fresh}}}"}),
    }
    with website(lambda _: 200) as site:
        keys = init(document({"/": {"post": operation}}, [{"url": site.url}]))
        with querist.connect(tmp_path / "s.toml") as system:
            run(system, *system.alphabet)
    assert keys.keys() == {"version", "connector", "url", "inputs", "variables"}
    assert json.loads(site.requests[0][3]) == {"note": "{{env.HOME}} {{{fresh}}}"}


def test_no_outside_reference_is_followed(init, document, tmp_path):
    with website(lambda _: 200) as site:
        init(document({"/": {"post": {"requestBody": content({"$ref": f"{site.url}/a.json"})}}}))
    assert site.requests == []
    assert "leads outside" in (tmp_path / "s.toml").read_text()


def test_a_large_document_needs_a_choice(init, document):
    paths = {f"/api/{kind}/{n}": {"get": {"tags": [kind]}} for kind in "ab" for n in range(30)}
    assert "--tag a (30), b (30) or --path /api/a (30), /api/b (30)" in init(document(paths))
    assert len(init(document(paths), "--path", "/api/a/1")["inputs"]) == 1
    assert len(init(document(paths), "--path", "/")["inputs"]) == 60
    assert "--tag c fits nothing" in init(document(paths), "--tag", "c")


HEAD = "openapi: 3.0.0\nservers: [{url: 'http://localhost:1'}]\n"
BODY = "paths: {/: {post: {requestBody: {content: {application/json: %s}}}}}\n"


def test_yaml_is_read_as_version_1_2(init, tmp_path):
    (tmp_path / "a.yaml").write_text(HEAD + BODY % "{example: {on: no, 1: 2030-01-01, t: '12:30'}}")
    body = init(tmp_path / "a.yaml")["inputs"]["post"]["json"]
    assert body == {"on": "no", "1": "2030-01-01", "t": "12:30"}


LAUGHS = "a0: &a0 [1]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(9)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neither OpenAPI"),
        ('{"openapi": "3.0.0",}', "not valid JSON.*line 1"),
        ("openapi: 3.0.0\npaths: [", "not valid YAML in line 2"),
        ("openapi: !!python/object/apply:os.getpid []", "not valid YAML"),
        ("swagger: '2.0'", "convert it to version 3"),
        (HEAD, "paths: this must be"),
        (HEAD + "paths: {}", "no request"),
        (HEAD + "paths: {/a: {get: 1}}", "paths./a.get"),
        (HEAD + BODY % "{schema: {$ref: '#/nowhere'}}", "nothing at '#/nowhere'"),
        (HEAD + "x: {$ref: '#/x'}\n" + BODY % "{schema: {$ref: '#/x'}}", "leads back to itself"),
        (HEAD + LAUGHS + BODY % "{example: *a9}", "more than the limit"),
        ('{"a":' * 5000, "nested too deeply"),
    ],
    ids=range(12),
)
def test_bad_documents(init, tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    assert re.search(message, init(tmp_path / "a.yaml"))
    assert not (tmp_path / "s.toml").exists()


def test_an_edited_description_is_not_replaced(document, tmp_path):
    (tmp_path / "s.toml").write_text("mine")
    outcome = querist_command("init", document({"/": {"get": {}}}), "-o", tmp_path / "s.toml")
    assert (outcome.status, (tmp_path / "s.toml").read_text()) == (2, "mine")
