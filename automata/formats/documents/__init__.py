"""The JSON fields of each kind of model, one module for each family.

A module has ``encode(model) -> dict`` and ``decode(document) -> Model``, and a line in
`querist.automata.formats.envelope.KINDS`. `decode` gets the whole document, unchecked apart from
the envelope, and raises only our errors.
"""
