-- Money is in micro-dollars, and "picos" are millionths of one. A "day" is 2027-01-31 in the organization's zone.

CREATE TABLE accounting (
    id        INTEGER PRIMARY KEY CHECK (id = 1),
    zone      TEXT NOT NULL,
    source    TEXT NOT NULL, -- of the latest price list
    retrieved INTEGER NOT NULL
);
INSERT INTO accounting VALUES (1, 'UTC', '', 0);

CREATE TABLE prices (
    name     TEXT NOT NULL,
    custom   BOOLEAN NOT NULL, -- set by an administrator
    model    TEXT NOT NULL,    -- differs from name for an alias
    schedule TEXT NOT NULL,    -- prices.Schedule as JSON
    PRIMARY KEY (name, custom)
);

-- One row for each response, and for each gap where responses are missing.
CREATE TABLE usage (
    event          INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    counted        INTEGER NOT NULL, -- the time that decides its day and its price
    gap            BOOLEAN NOT NULL,
    summed         BOOLEAN NOT NULL, -- it adds up several requests, so no long-context price applies
    model          TEXT NOT NULL,
    provider       TEXT NOT NULL,
    billing        TEXT NOT NULL,
    input          INTEGER NOT NULL,
    cache_read     INTEGER NOT NULL,
    cache_write    INTEGER NOT NULL,
    cache_write_1h INTEGER NOT NULL,
    output         INTEGER NOT NULL,
    reasoning      INTEGER NOT NULL,
    priced         BOOLEAN NOT NULL,
    micros         INTEGER NOT NULL,
    picos          INTEGER NOT NULL
);
CREATE INDEX usage_unpriced ON usage (model, event) WHERE NOT priced;

-- Sums of usage. Model, provider and billing are "unknown" where a response lacks them, and empty for gaps.
CREATE TABLE person_days (
    day         TEXT NOT NULL,
    person      INTEGER NOT NULL,
    team        TEXT NOT NULL,
    host        TEXT NOT NULL,
    model       TEXT NOT NULL,
    provider    TEXT NOT NULL,
    billing     TEXT NOT NULL,
    input       INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    responses   INTEGER NOT NULL,
    unpriced    INTEGER NOT NULL,
    gaps        INTEGER NOT NULL,
    micros      INTEGER NOT NULL,
    picos       INTEGER NOT NULL,
    PRIMARY KEY (person, day, team, host, model, provider, billing)
) WITHOUT ROWID;
CREATE INDEX person_days_by_day ON person_days (day);

-- The same sums for each team, with the teams below it.
CREATE TABLE team_days (
    team        TEXT NOT NULL,
    day         TEXT NOT NULL,
    billing     TEXT NOT NULL,
    input       INTEGER NOT NULL,
    cache_read  INTEGER NOT NULL,
    cache_write INTEGER NOT NULL,
    output      INTEGER NOT NULL,
    responses   INTEGER NOT NULL,
    unpriced    INTEGER NOT NULL,
    gaps        INTEGER NOT NULL,
    micros      INTEGER NOT NULL,
    picos       INTEGER NOT NULL,
    PRIMARY KEY (team, day, billing)
) WITHOUT ROWID;

CREATE TABLE budgets (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    uid            TEXT NOT NULL UNIQUE,
    scope          TEXT NOT NULL, -- a team's path, or a person's email
    per            TEXT NOT NULL,
    per_member     BOOLEAN NOT NULL,
    micros         INTEGER,       -- null for no cap
    tokens         INTEGER,
    api_key_only   BOOLEAN NOT NULL,
    warn_only      BOOLEAN NOT NULL,
    grace          INTEGER NOT NULL, -- in seconds
    reserve_micros INTEGER NOT NULL, -- what one turn holds
    reserve_tokens INTEGER NOT NULL,
    UNIQUE (scope, per, per_member)
);

CREATE TABLE raises (
    budget  INTEGER NOT NULL REFERENCES budgets ON DELETE CASCADE,
    person  INTEGER NOT NULL, -- 0 for all
    micros  INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    PRIMARY KEY (budget, person)
) WITHOUT ROWID;
CREATE INDEX raises_by_expiry ON raises (expires);

-- Those of a budget that is removed are left to expire.
CREATE TABLE reservations (
    budget      INTEGER NOT NULL,
    person      INTEGER NOT NULL, -- 0 where a team shares the budget
    expires     INTEGER NOT NULL,
    account_key INTEGER NOT NULL,
    turn        TEXT NOT NULL,
    PRIMARY KEY (budget, person, expires, account_key, turn)
) WITHOUT ROWID;
CREATE INDEX reservations_by_turn ON reservations (account_key, turn);

-- When a key last made a check that held all of its unsent usage.
CREATE TABLE checks (
    account_key INTEGER PRIMARY KEY REFERENCES account_keys,
    complete    INTEGER NOT NULL
);

CREATE TABLE subscriptions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    person   INTEGER NOT NULL REFERENCES people,
    device   INTEGER NOT NULL REFERENCES devices,
    host     TEXT NOT NULL,
    provider TEXT NOT NULL,
    kind     TEXT NOT NULL,
    plan     TEXT NOT NULL,
    observed INTEGER NOT NULL,
    UNIQUE (person, device, host)
);
