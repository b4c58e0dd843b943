"""A modem with a SIM card, on a pseudo-terminal that is linked at the path given as the argument.

Unlike a real one, it unblocks its card at AT&F.
"""

import os
import sys
import tty


class Modem:
    tries, unlocked, calling = 3, False, False

    def answer(self, command):
        lock = "READY" if self.unlocked else "SIM PIN" if self.tries else "SIM PUK"
        if command == "AT&F":
            vars(self).clear()
        elif command == "AT+CPIN?":
            return f"+CPIN: {lock}\r\n\r\nOK"
        elif command.startswith("AT+CPIN=") and lock == "SIM PIN":
            self.unlocked = command.endswith('"1234"')
            self.tries -= 1
            return "OK" if self.unlocked else "+CME ERROR: incorrect password"
        elif not self.unlocked:
            return f"+CME ERROR: {lock} required"
        elif command.startswith("ATD") and not self.calling:
            self.calling = True
        elif command == "ATH":
            self.calling = False
        else:
            return "+CME ERROR: operation not allowed"
        return "OK"


line, device = os.openpty()
tty.setraw(device)
os.symlink(os.ttyname(device), sys.argv[1])
modem, command = Modem(), b""
while byte := os.read(line, 1):
    os.write(line, byte)
    command += byte
    if byte == b"\r":
        os.write(line, f"\r\n{modem.answer(command.decode().strip())}\r\n".encode())
        command = b""
