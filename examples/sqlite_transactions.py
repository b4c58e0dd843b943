"""How SQLite treats transactions, learned from the real library.

querist learn examples/sqlite_transactions.py:Database -o sqlite.svg
"""

import sqlite3

import querist

STATEMENTS = {
    "begin": "BEGIN",
    "commit": "COMMIT",
    "rollback": "ROLLBACK",
    "insert": "INSERT INTO items VALUES (1)",
    "delete": "DELETE FROM items",
    "count": "SELECT count(*) FROM items",
}


class Database:
    """A table that can hold one key."""

    alphabet = (*STATEMENTS, "close")
    connection = None

    def reset(self):
        self.close()
        self.connection = sqlite3.connect(":memory:", isolation_level=None)
        self.connection.execute("CREATE TABLE items (key INTEGER PRIMARY KEY)")

    def step(self, name):
        if name == "close":
            self.connection.close()
            return "ok"
        try:
            row = self.connection.execute(STATEMENTS[name]).fetchone()
        except sqlite3.Error as error:
            return type(error).__name__
        return "ok" if row is None else row[0]

    def close(self):
        if self.connection is not None:
            self.connection.close()


if __name__ == "__main__":
    print(querist.learn(Database))
