-- What coding agents saved. "terms" are keyed hashes of words; see package fulltext.
CREATE TABLE memories (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    uid       TEXT NOT NULL UNIQUE,
    space     TEXT NOT NULL,  -- a team's path, or "@" and a person's uid, with "/HOST" for one host's
    person    INTEGER NOT NULL REFERENCES people,
    team      INTEGER NOT NULL REFERENCES teams, -- the author's, then
    type      TEXT NOT NULL,
    written   INTEGER NOT NULL,
    happened  INTEGER,
    ended     INTEGER,        -- when it was superseded
    successor TEXT,           -- the uid of what superseded it, which may have been forgotten since
    digest    BLOB NOT NULL,  -- a keyed hash, equal for duplicates
    terms     TEXT NOT NULL,
    sealed    BLOB NOT NULL   -- under the author's key
);
CREATE UNIQUE INDEX memories_by_digest ON memories (space, digest) WHERE ended IS NULL;
CREATE INDEX memories_by_space ON memories (space, type, ended, id);
CREATE INDEX memories_by_age ON memories (space, id);
CREATE INDEX memories_by_person ON memories (person, written);
CREATE INDEX memories_by_successor ON memories (successor) WHERE successor IS NOT NULL;
CREATE FULLTEXT INDEX ON memories;

-- Who wrote a memory, or the same again.
CREATE TABLE memory_sources (
    memory  INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
    person  INTEGER NOT NULL REFERENCES people,
    host    TEXT NOT NULL,
    session TEXT NOT NULL,
    latest  INTEGER NOT NULL,
    times   INTEGER NOT NULL,
    PRIMARY KEY (memory, person, host)
) WITHOUT ROWID;
CREATE INDEX memory_sources_by_person ON memory_sources (person);

-- Published knowledge, cut up for search.
CREATE TABLE passages (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES published ON DELETE CASCADE,
    place    INTEGER NOT NULL,
    space    TEXT NOT NULL, -- the path of the document's team
    terms    TEXT NOT NULL,
    body     TEXT NOT NULL,
    UNIQUE (document, place)
);
CREATE FULLTEXT INDEX ON passages;
