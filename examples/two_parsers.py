"""Find the strings on which two of Python's own parsers of numbers disagree.

A program that validates with one and converts with the other has a bug for each of them.
"""

from decimal import Decimal, InvalidOperation

import querist


def main() -> None:
    parsers = {"float": querist.Parser(float), "Decimal": querist.Parser(Decimal, InvalidOperation)}
    models = {
        name: querist.learn(parser, querist.TEXT, examples=["1.5", "-2e10"]).model
        for name, parser in parsers.items()
    }
    print("float accepts", models["float"].to_regex())

    differences = querist.diff(*models.values(), names=("float", "Decimal"))
    for cause in differences.causes[:12]:
        text = "".join(cause.witness.word)
        assert parsers["float"](text) != parsers["Decimal"](text)
        print(cause.description)


if __name__ == "__main__":
    main()
