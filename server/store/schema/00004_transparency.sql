-- Who has read a person's content. Reads of one kind within one hour share a row.
CREATE TABLE views (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    person   INTEGER NOT NULL REFERENCES people,
    hour     INTEGER NOT NULL,
    viewer   TEXT NOT NULL, -- as in the audit log
    how      TEXT NOT NULL, -- a protocol.Reading
    host     TEXT NOT NULL, -- with session; both are empty unless one conversation was read
    session  TEXT NOT NULL,
    items    INTEGER NOT NULL,
    earliest INTEGER NOT NULL,
    latest   INTEGER NOT NULL,
    UNIQUE (person, hour, viewer, how, host, session)
);
CREATE INDEX views_by_person ON views (person, latest, id);

-- A request to export a person's content to one of their accounts.
CREATE TABLE takeouts (
    account_key INTEGER PRIMARY KEY REFERENCES account_keys,
    ticket      BLOB NOT NULL,        -- a digest, of what the export is fetched with
    link        BLOB NOT NULL UNIQUE, -- a digest, of the secret in the approval page's address
    code        TEXT NOT NULL,
    state       TEXT NOT NULL,        -- pending, approved or denied
    expires     INTEGER NOT NULL
);

-- The accounts that offer their setup, each with the latest request for it.
CREATE TABLE setups (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    account_key INTEGER NOT NULL UNIQUE REFERENCES account_keys,
    scopes      TEXT NOT NULL, -- []protocol.SetupScope as JSON
    request     TEXT NOT NULL, -- empty if there is none, or it was answered
    scope       TEXT NOT NULL, -- that the request is for; empty for all
    expires     INTEGER NOT NULL
);

-- The one current report of each.
CREATE TABLE setup_reports (
    account_key INTEGER PRIMARY KEY REFERENCES account_keys,
    person      INTEGER NOT NULL REFERENCES people,
    born        INTEGER NOT NULL,
    disclosure  INTEGER NOT NULL,
    files       INTEGER NOT NULL,
    sealed      BLOB NOT NULL -- protocol.SetupReport as JSON, under the person's key
);
CREATE INDEX setup_reports_by_person ON setup_reports (person);
CREATE INDEX setup_reports_by_age ON setup_reports (disclosure, born);
