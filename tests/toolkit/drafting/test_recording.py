import re

import pytest
from har_files import entry, write_har


@pytest.mark.parametrize(
    ("page", "headers"),
    [
        ('<input name="q" value="x"><input type="hidden" name="csrf" value="%s">', {}),
        ("<input value='%s' name='csrf'>", {}),
        ('<meta name="csrf-token" content="%s">', {}),
        ('<script>window.csrfToken = "%s";</script>', {}),
        ("", {"Set-Cookie": "XSRF-TOKEN=%s; Path=/"}),
        ("", {"X-CSRF-Token": "%s"}),
    ],
)
def test_a_csrf_token_is_taken_from_every_page(init, tmp_path, page, headers):
    entries = []
    for token in ("Ab3dEf6h", "zY8xW5vu"):
        back = {name: value % token for name, value in headers.items()}
        entries.append(entry("GET /form", reply=page and page % token, headers_back=back))
        entries.append(entry("POST /form", form={"csrf": token, "text": "hello"}))
    keys = init(write_har(tmp_path, entries))
    assert list(keys["inputs"]) == ["get_form", "post_form"]
    assert keys["inputs"]["post_form"]["form"] == {"csrf": "{{csrf}}", "text": "hello"}
    reply = "".join(f"{name.lower()}: {value}\n" for name, value in headers.items()) + page
    assert re.search(keys["capture"]["csrf"], reply % "q9-T_z")[1] == "q9-T_z"


def test_equal_small_ids_are_told_apart(init, tmp_path):
    entries = [
        entry("POST /v1/lists", 201, reply={"id": 1}),
        entry("POST /v1/lists/1/items", 303, json={"count": 1}, location="/v1/lists/1/items/1"),
        entry("DELETE /v1/lists/1/items/1"),
        entry("POST /v1/shares", json={"listId": 1}),
        entry("GET /v1/pages/1"),
    ]
    keys = init(write_har(tmp_path, entries))
    make, add, delete, share, page = keys["inputs"].values()
    assert delete["send"] == "DELETE /v1/lists/{{list_id}}/items/{{item_id}}"
    assert (make["capture"], add["json"]) == ({"list_id": "$.id"}, {"count": 1})
    assert re.search(add["capture"]["item_id"], "location: /v1/lists/4/items/9")[1] == "9"
    assert not re.search(add["capture"]["item_id"], "location: /login?next=/v1/lists/4/items/9")
    assert (share["json"], keys["numbers"]) == ({"listId": "{{list_id}}"}, ["list_id"])
    assert page["send"] == "GET /v1/pages/1"


def test_a_token_from_a_login_is_captured(init, tmp_path):
    entries = []
    for token in ("first-token", "second-token"):
        account = {"email": "ann@shop.test", "password": "sesame"}
        entries.append(entry("POST /login", json=account, reply={"data": {"token": token}}))
        entries.append(
            entry("GET /users/ann@shop.test", headers={"Authorization": f"Bearer {token}"})
        )
    login, me = init(write_har(tmp_path, entries))["inputs"].values()
    assert login["capture"] == {"token": "$.data.token"}
    assert me == {
        "send": "GET /users/{{env.APP_USER}}",
        "headers": {"Authorization": "Bearer {{token}}"},
    }


def test_a_form_that_is_shown_again_was_refused(init, tmp_path):
    entries = [
        entry("POST /login", 200, form={"user": "ann", "password": "sesam"}),
        entry("POST /login", 302, form={"user": "ann", "password": "sesame"}, location="/"),
    ]
    inputs = init(write_har(tmp_path, entries))["inputs"]
    assert inputs["post_login_wrong"]["form"]["password"] == "Wrong-1!"
    assert inputs["post_login"]["form"] == {
        "user": "{{env.APP_USER}}",
        "password": "{{env.APP_PASSWORD}}",
    }


def test_an_account_that_the_recording_made_is_made_anew(init, tmp_path):
    account = {"email": "ann@shop.test", "password": "sesame"}
    entries = [entry("POST /signup", form=account), entry("POST /login", form=account)]
    fresh = {"email": "{{fresh}}@example.com", "password": "Aa1!{{fresh}}"}
    inputs = init(write_har(tmp_path, entries))["inputs"]
    assert [each["form"] for each in inputs.values()] == [fresh, fresh]


KEY = "k7Qx2mP9vL4tR8wZ"


@pytest.mark.parametrize(
    ("secret", "request_"),
    [
        ("YW5uOnB3", entry("GET /", headers={"Authorization": "Basic YW5uOnB3"})),
        ("opensesame", entry("GET /", headers={"Cookie": "a=1; PHPSESSID=opensesame"})),
        ("opensesame", entry("GET /", headers={"X-Api-Key": "opensesame"})),
        ("opensesame", entry("GET /?access_token=opensesame")),
        ("opensesame", entry("GET /a;jsessionid=opensesame")),
        ("opensesame", entry("GET /", origin="http://ann:opensesame@localhost:1")),
        ("opensesame", entry("POST /", json={"a": [{"clientSecret": "opensesame"}]})),
        ("opensesame", entry("POST /", json={"password": {"new": "opensesame"}})),
        ("opensesame", entry("POST /", json={"query": 'mutation { in(password: "opensesame") }'})),
        ("opensesame", entry("POST /", form={"next": "/a?token=opensesame"})),
        ("opensesame", entry("POST /", form={"user[pwd]": "opensesame"})),
        ("opensesame", entry("POST /login", form={"u": "ann", "p": "opensesame"})),
        ("4711", entry("POST /", json={"pin": 4711})),
        (KEY, entry(f"POST /hooks/{KEY}")),
        (KEY, entry("GET /", headers={"X-Custom": KEY})),
    ],
)
def test_credentials_are_never_copied(init, tmp_path, secret, request_):
    assert init(write_har(tmp_path, [request_]))["inputs"]
    assert secret.lower() not in (tmp_path / "s.toml").read_text().lower()


def test_assets_and_other_sites_are_left_out(init, tmp_path):
    entries = [
        entry("GET /", origin="https://shop.test"),
        entry("GET /cart?_=1", origin="https://shop.test"),
        entry("GET /app.js", origin="https://shop.test"),
        entry("GET /logo", origin="https://shop.test", headers_back={"Content-Type": "image/png"}),
        entry("POST /collect", origin="https://statistics.test"),
    ]
    recording = write_har(tmp_path, entries)
    assert "shop.test, which is not this machine" in init(recording)
    inputs = init(recording, "--url", "http://localhost:1")["inputs"]
    assert [each["send"] for each in inputs.values()] == ["GET /", "GET /cart"]


def test_a_name_that_the_user_typed_is_new_at_each_reset(init, tmp_path):
    entries = [
        entry("POST /admin/login", form={"user": "admin", "password": "sesame"}, reply="green"),
        entry("POST /groups", 201, json={"name": "staff", "colour": {"name": "green"}}),
        entry("DELETE /groups/staff"),
    ]
    login, make, delete = init(write_har(tmp_path, entries))["inputs"].values()
    assert make["json"] == {"name": "staff{{fresh}}", "colour": {"name": "green"}}
    assert (login["send"], delete["send"]) == ("POST /admin/login", "DELETE /groups/staff{{fresh}}")
