-- The audit log's chain; see audit.go.
ALTER TABLE audit ADD COLUMN digest BLOB;    -- of the salt, actor, subject and detail as first written
ALTER TABLE audit ADD COLUMN salt BLOB;      -- null once an erasure has amended the entry
ALTER TABLE audit ADD COLUMN amendment BLOB; -- vouches for what the erasure left
ALTER TABLE audit ADD COLUMN link BLOB;
CREATE INDEX audit_by_subject ON audit (subject, id);

CREATE TABLE audit_head (
    id      INTEGER PRIMARY KEY CHECK (id = 1),
    entries INTEGER NOT NULL,
    seal    BLOB -- the next link depends on it, and it is kept nowhere else
);
INSERT INTO audit_head VALUES (1, 0, NULL); -- sealed at the first start

-- How long content is kept, for each version of the consent screen. The days only ever fall.
CREATE TABLE disclosures (
    version INTEGER PRIMARY KEY,
    days    INTEGER NOT NULL,
    since   INTEGER
);
INSERT INTO disclosures VALUES (1, 90, NULL);

ALTER TABLE contents ADD COLUMN disclosure INTEGER NOT NULL DEFAULT 1; -- under which it was collected
DROP INDEX contents_by_age;
CREATE INDEX contents_by_age ON contents (disclosure, born);

CREATE TABLE holds (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    matter TEXT NOT NULL,
    actor  TEXT NOT NULL,
    placed INTEGER NOT NULL,
    UNIQUE (person, matter)
);

CREATE TABLE erasures (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    uid         TEXT NOT NULL UNIQUE, -- the id that the person had
    address     BLOB NOT NULL,        -- a keyed hash, by which their older events are known if they return
    erased      INTEGER NOT NULL,
    certificate BLOB NOT NULL
);
CREATE INDEX erasures_by_address ON erasures (address);

-- Kept so that their devices can be told.
CREATE TABLE erased_keys (
    public TEXT PRIMARY KEY,
    device INTEGER NOT NULL REFERENCES devices,
    uid    TEXT NOT NULL -- as in erasures
) WITHOUT ROWID;
CREATE INDEX erased_keys_by_device ON erased_keys (device);

-- Where events or alerts are sent.
CREATE TABLE sinks (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    name      TEXT NOT NULL UNIQUE,
    kind      TEXT NOT NULL,    -- otlp or webhook
    origin    TEXT NOT NULL,    -- the address without its path, which may be a secret
    target    BLOB NOT NULL,    -- the address, headers, secret and what to send; wrapped
    content   BOOLEAN NOT NULL, -- as in target
    place     INTEGER NOT NULL, -- the id of the last event or alert that it has acknowledged
    due       INTEGER NOT NULL, -- no server sends before this: one is sending, or the last attempt failed
    turn      INTEGER NOT NULL, -- rises whenever a server starts to send
    failures  INTEGER NOT NULL, -- in a row
    problem   TEXT NOT NULL,
    delivered INTEGER,
    lost      INTEGER NOT NULL DEFAULT 0, -- events that it refused for good, or acknowledged and dropped
    last_lost INTEGER
);

CREATE TABLE alerts (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    occurrence BLOB NOT NULL UNIQUE, -- a digest of what is the matter
    person     INTEGER REFERENCES people,
    raised     INTEGER NOT NULL,
    expires    INTEGER NOT NULL,
    body       TEXT NOT NULL -- admin.Alert as JSON
);
CREATE INDEX alerts_by_person ON alerts (person);
CREATE INDEX alerts_by_expiry ON alerts (expires);

-- When a server last looked for alerts. Its lock has one look at a time.
CREATE TABLE lookout (
    id     INTEGER PRIMARY KEY CHECK (id = 1),
    looked INTEGER NOT NULL
);
INSERT INTO lookout VALUES (1, 0);
