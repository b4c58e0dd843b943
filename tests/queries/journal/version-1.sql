PRAGMA application_id = 1364349780;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs,
    follows INTEGER NOT NULL,
    question TEXT NOT NULL,
    answer TEXT
);
INSERT INTO "answers" VALUES(1,1,0,'["coin"]','"thanks"');
INSERT INTO "answers" VALUES(2,1,0,'["push"]','null');
INSERT INTO "answers" VALUES(3,1,1,'["coin"]','"thanks"');
INSERT INTO "answers" VALUES(4,1,1,'["push"]','["open", 1]');
INSERT INTO "answers" VALUES(5,1,2,'["coin"]','"thanks"');
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    system TEXT NOT NULL,
    finished INTEGER NOT NULL DEFAULT 0,
    noisy INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "runs" VALUES(1,'Turnstile, by steps',0,0);
COMMIT;
