"""The only route to a system."""

from querist.queries.gateway.base import Gateway
from querist.queries.gateway.opening import open_gateway
from querist.queries.gateway.steps import StepGateway
from querist.queries.gateway.words import WordGateway

__all__ = ["Gateway", "StepGateway", "WordGateway", "open_gateway"]
