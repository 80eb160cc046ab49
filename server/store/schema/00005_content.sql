-- Instructions, skills and knowledge. A row is never updated: a replacement is a new row.
CREATE TABLE published (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    team      INTEGER NOT NULL REFERENCES teams,
    kind      TEXT NOT NULL, -- instructions, skill or knowledge
    name      TEXT NOT NULL,
    title     TEXT NOT NULL,
    digest    TEXT NOT NULL, -- of the body, in hex
    size      INTEGER NOT NULL,
    published INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    body      TEXT NOT NULL, -- last, so that a listing does not read through it
    UNIQUE (team, kind, name)
);
CREATE INDEX published_by_digest ON published (digest);

-- The sum of what each team has, so that a heartbeat reads one row for a team and not one for each item.
CREATE TABLE shelves (
    team   INTEGER PRIMARY KEY REFERENCES teams,
    digest TEXT NOT NULL -- protocol.ShelfDigest
);
