ALTER TABLE people ADD COLUMN offboarded INTEGER;
ALTER TABLE people ADD COLUMN inviter TEXT; -- the "maker" of the invitation that set their password
ALTER TABLE account_keys ADD COLUMN claimed BOOLEAN NOT NULL DEFAULT FALSE; -- signed in by a claim, not in a browser

-- The admin.Rights, as JSON, of whoever made it. They must still suffice when it is spent.
ALTER TABLE invitations ADD COLUMN maker TEXT NOT NULL DEFAULT '[]';
ALTER TABLE claims ADD COLUMN maker TEXT NOT NULL DEFAULT '[]';

-- The roles that were given by hand. people.role is the strongest of these and of those from groups.
CREATE TABLE rights (
    person  INTEGER NOT NULL REFERENCES people,
    team    TEXT NOT NULL, -- a path; empty for the whole organization
    role    TEXT NOT NULL,
    content BOOLEAN NOT NULL,
    PRIMARY KEY (person, team)
) WITHOUT ROWID;

-- Who a person is at the OpenID provider.
CREATE TABLE identities (
    person  INTEGER NOT NULL REFERENCES people,
    issuer  TEXT NOT NULL,
    subject TEXT NOT NULL,
    teams   TEXT NOT NULL, -- the paths, as JSON, of the teams that the last sign-in put them in
    email   TEXT NOT NULL, -- as of the last sign-in
    object  TEXT NOT NULL, -- the claim "oid": Entra ID gives each application another subject, and SCIM this
    PRIMARY KEY (person, issuer),
    UNIQUE (subject, issuer)
) WITHOUT ROWID;
CREATE INDEX identities_by_email ON identities (email);
CREATE INDEX identities_by_object ON identities (object);

-- A person's groups at the provider, as of their last sign-in.
CREATE TABLE person_groups (
    person INTEGER NOT NULL REFERENCES people,
    name   TEXT NOT NULL,
    PRIMARY KEY (person, name)
) WITHOUT ROWID;
CREATE INDEX person_groups_by_name ON person_groups (name);

-- What a group gives: with the role "member", a place in the team, and with any other, that role over it.
CREATE TABLE mappings (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    team    TEXT NOT NULL,
    content BOOLEAN NOT NULL,
    UNIQUE (name, role, team)
);

-- A person who is signed in, in a browser or in halofyctl.
CREATE TABLE logins (
    digest  BLOB PRIMARY KEY,
    person  INTEGER NOT NULL REFERENCES people,
    client  TEXT NOT NULL,
    expires INTEGER NOT NULL
) WITHOUT ROWID;
CREATE INDEX logins_by_person ON logins (person);

CREATE TABLE api_tokens (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    uid     TEXT NOT NULL UNIQUE,
    digest  BLOB NOT NULL UNIQUE,
    person  INTEGER REFERENCES people, -- its maker; null if admin.token made it
    name    TEXT NOT NULL,
    role    TEXT NOT NULL,
    team    TEXT NOT NULL,
    content BOOLEAN NOT NULL,
    created INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    used    INTEGER,
    revoked INTEGER
);
CREATE INDEX api_tokens_by_person ON api_tokens (person);

-- What a SCIM client last said of a person.
CREATE TABLE provisioned (
    person      INTEGER PRIMARY KEY REFERENCES people,
    user_name   TEXT NOT NULL,
    folded      TEXT NOT NULL, -- user_name in lower case
    external_id TEXT NOT NULL,
    active      BOOLEAN NOT NULL,
    deleted     BOOLEAN NOT NULL
);
CREATE INDEX provisioned_by_name ON provisioned (folded);
CREATE INDEX provisioned_by_external_id ON provisioned (external_id);
