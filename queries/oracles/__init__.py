"""Queries beyond membership: a protocol for each, teachers that answer them, and their meter."""

from querist.queries.oracles.languages import InclusionEquivalence, OracleEquivalence, finite_dfa
from querist.queries.oracles.metered import Metered
from querist.queries.oracles.proper import ProperEquivalence
from querist.queries.oracles.protocols import (
    EditCorrection,
    Example,
    InformedPresentation,
    Language,
    Membership,
    NegativeSampling,
    PositiveSampling,
    Prefix,
    Probability,
    Sampling,
    SpecificSampling,
    StrongEquivalence,
    Subset,
    SuffixCorrection,
    Superset,
    TextPresentation,
    Translation,
    WeakEquivalence,
)
from querist.queries.oracles.teachers import Teacher

__all__ = [
    "EditCorrection",
    "Example",
    "InclusionEquivalence",
    "InformedPresentation",
    "Language",
    "Membership",
    "Metered",
    "NegativeSampling",
    "OracleEquivalence",
    "PositiveSampling",
    "Prefix",
    "Probability",
    "ProperEquivalence",
    "Sampling",
    "SpecificSampling",
    "StrongEquivalence",
    "Subset",
    "SuffixCorrection",
    "Superset",
    "Teacher",
    "TextPresentation",
    "Translation",
    "WeakEquivalence",
    "finite_dfa",
]
