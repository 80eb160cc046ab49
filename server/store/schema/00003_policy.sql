CREATE TABLE policies (
    revision  INTEGER PRIMARY KEY,
    published INTEGER NOT NULL,
    source    TEXT NOT NULL, -- JSON: base64 by path
    bundle    BLOB NOT NULL
);
