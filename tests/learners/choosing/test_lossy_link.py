import shutil
from pathlib import Path

import pytest

import querist
from querist.queries.systems.connectors import connect

EXAMPLE = Path(__file__).parents[3] / "examples" / "lossy-coap.toml"


@pytest.mark.skipif(not shutil.which("coap-server-notls"), reason="needs libcoap's server")
def test_the_model_shows_the_relays_loss():
    result = querist.learn(connect(EXAMPLE), ["GET"], "mdp", effort=0.05)
    model = result.model
    low, high = model.interval(model.initial, "GET", "lost", confidence=1 - 1e-6)
    assert 0 < low < 0.1 < high < 0.35
