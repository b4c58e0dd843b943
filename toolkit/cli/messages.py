"""What a command says on standard error."""

import sys


def complain(message: object) -> None:
    print("querist:", *str(message).splitlines(), file=sys.stderr)
