-- Written for SQLite; dialect.go renames the types for PostgreSQL.
-- Times are nanoseconds since 1970. "uid" is the id shown outside. "digest" is a secret's SHA-256.

CREATE TABLE server (
    id         INTEGER PRIMARY KEY CHECK (id = 1),
    policy_key BLOB NOT NULL,   -- wrapped; that it unwraps proves the master key
    changes    INTEGER NOT NULL -- rises with every change that devices must hear of
);

CREATE TABLE people (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      TEXT NOT NULL UNIQUE,
    email    TEXT NOT NULL UNIQUE,
    role     TEXT NOT NULL,
    password TEXT NOT NULL, -- a PHC string, or empty
    data_key BLOB NOT NULL, -- wrapped
    created  INTEGER NOT NULL
);

CREATE TABLE teams (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE
);

CREATE TABLE members (
    person INTEGER NOT NULL REFERENCES people,
    team   INTEGER NOT NULL REFERENCES teams,
    place  INTEGER NOT NULL, -- 0 is the person's default team
    PRIMARY KEY (person, team)
) WITHOUT ROWID;
CREATE INDEX members_by_team ON members (team);

CREATE TABLE invitations (
    digest  BLOB PRIMARY KEY,
    person  INTEGER NOT NULL REFERENCES people,
    expires INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX invitations_by_person ON invitations (person);

CREATE TABLE tokens (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      TEXT NOT NULL UNIQUE,
    digest   BLOB NOT NULL UNIQUE,
    uses     INTEGER NOT NULL,
    max_uses INTEGER NOT NULL, -- 0 for no limit
    created  INTEGER NOT NULL,
    expires  INTEGER,
    revoked  INTEGER
);

CREATE TABLE devices (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    uid      TEXT NOT NULL UNIQUE,
    public   TEXT NOT NULL UNIQUE,
    token    INTEGER REFERENCES tokens, -- null if a sign-in enrolled it
    enrolled INTEGER NOT NULL,
    revoked  INTEGER,
    changed  INTEGER NOT NULL           -- server.changes at the last change that concerned it
);
CREATE INDEX devices_by_change ON devices (changed);

-- Rewritten by every heartbeat, so it is apart from devices and has no other index.
CREATE TABLE health (
    device INTEGER PRIMARY KEY REFERENCES devices,
    seen   INTEGER,
    facts  TEXT NOT NULL, -- protocol.Device as JSON
    report TEXT NOT NULL  -- admin.Health as JSON
);

CREATE TABLE account_keys (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    uid     TEXT NOT NULL UNIQUE,
    public  TEXT NOT NULL UNIQUE,
    person  INTEGER NOT NULL REFERENCES people,
    team    INTEGER NOT NULL REFERENCES teams,
    device  INTEGER NOT NULL REFERENCES devices,
    account TEXT NOT NULL,
    consent TEXT NOT NULL, -- protocol.Consent as JSON
    created INTEGER NOT NULL,
    used    INTEGER,
    revoked INTEGER
);
CREATE INDEX account_keys_by_person ON account_keys (person);
CREATE INDEX account_keys_by_device ON account_keys (device);

CREATE TABLE claims (
    digest   BLOB PRIMARY KEY,
    person   INTEGER NOT NULL REFERENCES people,
    expires  INTEGER NOT NULL,
    spent_by TEXT -- the public key
) WITHOUT ROWID;

CREATE TABLE authorizations (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    device_code BLOB NOT NULL UNIQUE, -- a digest
    user_code   BLOB NOT NULL UNIQUE, -- a digest
    public      TEXT NOT NULL,
    sign_in     TEXT NOT NULL,        -- protocol.SignIn as JSON
    source      TEXT NOT NULL,        -- the enrolled device that asked, or else the address
    state       TEXT NOT NULL,        -- pending, denied, approved or bound
    person      INTEGER REFERENCES people,
    polled      INTEGER NOT NULL,
    expires     INTEGER NOT NULL
);
CREATE INDEX authorizations_by_source ON authorizations (source);

-- A signature fixes its own expiry, so that can lead the key: rows arrive and leave in order.
CREATE TABLE nonces (
    expires INTEGER NOT NULL,
    digest  BLOB NOT NULL,
    PRIMARY KEY (expires, digest)
) WITHOUT ROWID;

CREATE TABLE attempts (
    digest   BLOB PRIMARY KEY,
    failures INTEGER NOT NULL,
    expires  INTEGER NOT NULL
) WITHOUT ROWID;

CREATE TABLE sessions (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    host   TEXT NOT NULL,
    name   TEXT NOT NULL, -- the host's id for it; empty for events outside any session
    UNIQUE (name, host, person)
);

-- Each reference costs PostgreSQL a query for every row. The session's stands for the person, and no team is deleted.
CREATE TABLE events (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    person      INTEGER NOT NULL,
    uid         TEXT NOT NULL,
    team        INTEGER NOT NULL,
    account_key INTEGER NOT NULL, -- fixes the device and the account; as a reference it would need one more index
    session     INTEGER NOT NULL REFERENCES sessions,
    seq         INTEGER NOT NULL,
    happened    INTEGER NOT NULL,
    received    INTEGER NOT NULL,
    type        TEXT NOT NULL,
    detail      TEXT NOT NULL, -- the rest of the metadata as JSON
    UNIQUE (person, uid)
);
CREATE INDEX events_by_time ON events (happened, seq);
CREATE INDEX events_by_person ON events (person, happened, seq);
CREATE INDEX events_by_session ON events (session);

CREATE TABLE contents (
    event  INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    born   INTEGER NOT NULL, -- the earlier of happened and received; retention counts from it
    sealed BLOB NOT NULL
);
CREATE INDEX contents_by_age ON contents (born);

CREATE TABLE audit (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    happened INTEGER NOT NULL,
    actor    TEXT NOT NULL,
    action   TEXT NOT NULL,
    subject  TEXT NOT NULL,
    detail   TEXT NOT NULL
);
