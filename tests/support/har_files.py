"""Small HAR recordings."""

from json import dumps
from urllib.parse import urlencode


def entry(
    line,
    status=200,
    *,
    origin="http://localhost:8000",
    headers=(),
    form=None,
    json=None,
    reply="",
    location=None,
    headers_back=(),
):
    method, path = line.split()
    request = {"method": method, "url": origin + path, "headers": _pairs(headers)}
    if form is not None:
        kind = "application/x-www-form-urlencoded"
        request["postData"] = {"mimeType": kind, "text": urlencode(form)}
    if json is not None:
        request["postData"] = {"mimeType": "application/json", "text": dumps(json)}
    response = {
        "status": status,
        "headers": _pairs(dict(headers_back) | ({"Location": location} if location else {})),
        "content": {"text": reply if isinstance(reply, str) else dumps(reply)},
    }
    return {"startedDateTime": "2030-01-01T00:00:00Z", "request": request, "response": response}


def write_har(folder, entries):
    (folder / "recording.har").write_text(dumps({"log": {"entries": entries}}))
    return folder / "recording.har"


def _pairs(headers):
    return [{"name": name, "value": value} for name, value in dict(headers).items()]
