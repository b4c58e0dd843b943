"""Learn multiplication by 3, and two functions of the standard library, as transducers."""

import html
import string
import urllib.parse

import querist


def times_three(bits):
    """Least significant bit first. The product is two bits longer."""
    product = 3 * int(bits[::-1] or "0", 2)
    return format(product, f"0{len(bits) + 2}b")[::-1]


if __name__ == "__main__":
    result = querist.learn(times_three, "01", learner="vilar")
    print(result)
    print("3 × 13 =", int(result.model.translate("1011")[::-1], 2))

    for function in (html.escape, urllib.parse.quote):
        model = querist.learn(function, string.printable, learner="vilar").model
        print(function.__name__, model, model.translate("<a & b>"))
