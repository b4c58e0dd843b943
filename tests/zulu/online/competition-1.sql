PRAGMA application_id = 1515539541;
PRAGMA user_version = 1;
CREATE TABLE entries (
    key TEXT PRIMARY KEY,
    player TEXT NOT NULL,
    task TEXT NOT NULL,
    budget INTEGER NOT NULL,
    spent INTEGER NOT NULL DEFAULT 0 CHECK (spent <= budget),
    locked INTEGER NOT NULL DEFAULT 0,
    score REAL,
    UNIQUE (player, task)
);
CREATE TABLE secrets (
    key TEXT PRIMARY KEY REFERENCES entries,
    target TEXT NOT NULL,
    tests TEXT NOT NULL
);
INSERT INTO entries VALUES ('12345678', 'guest', '2x2:5', 5, 4, 0, NULL);
INSERT INTO secrets VALUES ('12345678', '["ab", [[1, 0], [0, 1]], [1], 0]', ',a,ab,aa');
