"""Drawing words from a distribution, restricted to a context-free language."""

from querist.queries.oracles.grammars.sampler import GrammarSampler

__all__ = ["GrammarSampler"]
