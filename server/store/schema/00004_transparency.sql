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
