CREATE TABLE policies (
    revision  INTEGER PRIMARY KEY,
    published INTEGER NOT NULL,
    actor     TEXT NOT NULL,
    action    TEXT NOT NULL, -- as in the audit log
    summary   TEXT NOT NULL,
    undo      INTEGER,       -- the revision whose rules a rollback returns to; 0 is the default policy
    content   TEXT NOT NULL, -- bundle.Release as JSON
    bundle    BLOB           -- signed; only the newest revision keeps it
);

-- The changes of server.policy_key, in order.
CREATE TABLE successions (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    public    TEXT NOT NULL,
    signature BLOB NOT NULL -- by the key before
);

CREATE TABLE grants (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    uid         TEXT NOT NULL UNIQUE,
    account_key INTEGER NOT NULL REFERENCES account_keys,
    person      INTEGER NOT NULL REFERENCES people, -- whom the key stood for when it asked
    decision    TEXT NOT NULL,
    rule        TEXT NOT NULL,
    host        TEXT NOT NULL,
    tool        TEXT NOT NULL,
    digest      BLOB NOT NULL UNIQUE, -- of the secret in its link
    sealed      BLOB,                 -- the reason and that secret, under the person's key; null past retention
    requested   INTEGER NOT NULL,
    state       TEXT NOT NULL,        -- pending, approved, denied or revoked
    decider     TEXT NOT NULL,        -- who set the state
    uses        INTEGER NOT NULL,     -- 0 until it is approved
    used        INTEGER NOT NULL,
    expires     INTEGER NOT NULL,     -- of the request, and once it is approved, of the grant
    UNIQUE (account_key, person, decision, rule)
);
CREATE INDEX grants_by_person ON grants (person, expires);
CREATE INDEX grants_with_reasons ON grants (requested) WHERE sealed IS NOT NULL;
