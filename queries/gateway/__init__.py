"""What learners and testers ask: look up, else dispatch, then record."""

from querist.queries.gateway.answers import Gateway
from querist.queries.gateway.auditing import AnswersEveryStep
from querist.queries.gateway.base import BaseGateway, GatewaySetup, Hints, Prices
from querist.queries.gateway.fetching import Revised
from querist.queries.gateway.opening import answer_gateway, open_gateway
from querist.queries.gateway.steps import StepGateway
from querist.queries.gateway.words import WordGateway

__all__ = [
    "AnswersEveryStep",
    "BaseGateway",
    "Gateway",
    "GatewaySetup",
    "Hints",
    "Prices",
    "Revised",
    "StepGateway",
    "WordGateway",
    "answer_gateway",
    "open_gateway",
]
