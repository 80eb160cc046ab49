-- Summaries that are kept as reports and events arrive, so that no page has to read either in bulk.

-- What a device's last heartbeat comes to. It is written only when that changes, or once an hour.
CREATE TABLE standings (
    device   INTEGER PRIMARY KEY REFERENCES devices,
    hostname TEXT NOT NULL,    -- in lower case
    stage    TEXT NOT NULL,    -- an admin.Stage
    worst    TEXT NOT NULL,    -- the status of its worst finding
    agent    TEXT NOT NULL,
    policy   INTEGER NOT NULL, -- -1 before the first heartbeat
    rejected BOOLEAN NOT NULL, -- it did not accept a newer policy
    seen     INTEGER NOT NULL, -- up to an hour before it was last seen, or else when it enrolled
    digest   BLOB,             -- of this row and its marks
    team     INTEGER NOT NULL  -- of all its sign-ins; 0 if it has none, and -1 if they differ
);
CREATE INDEX standings_by_kind ON standings (stage, worst, agent, policy, rejected, seen, team);
INSERT INTO standings SELECT id, '', CASE WHEN revoked IS NULL THEN 'installed' ELSE 'revoked' END,
    'unknown', '', -1, FALSE, enrolled, NULL, -1 FROM devices;

-- The facts of which a device may have several.
CREATE TABLE marks (
    kind    TEXT NOT NULL, -- finding, host, sharing or delivery
    name    TEXT NOT NULL,
    version TEXT NOT NULL,
    status  TEXT NOT NULL,
    device  INTEGER NOT NULL REFERENCES devices,
    team    INTEGER NOT NULL, -- as in standings
    PRIMARY KEY (kind, name, version, status, device)
) WITHOUT ROWID;
CREATE INDEX marks_by_device ON marks (device);

CREATE TABLE conversations (
    session INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    person  INTEGER NOT NULL,
    team    INTEGER NOT NULL, -- this and the key are those of the latest upload
    sign_in INTEGER NOT NULL,
    host    TEXT NOT NULL,
    started INTEGER NOT NULL,
    latest  INTEGER NOT NULL,
    prompts INTEGER NOT NULL,
    calls   INTEGER NOT NULL,
    stopped INTEGER NOT NULL,
    gaps    INTEGER NOT NULL
);
CREATE INDEX conversations_by_time ON conversations (latest, session, team, host);
CREATE INDEX conversations_by_person ON conversations (person, latest, session);

-- One row for each rule that objected in a decision.
CREATE TABLE decisions (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    event    INTEGER NOT NULL REFERENCES events ON DELETE CASCADE,
    person   INTEGER NOT NULL,
    team     INTEGER NOT NULL,
    happened INTEGER NOT NULL,
    gate     TEXT NOT NULL,
    rule     TEXT NOT NULL,
    effect   TEXT NOT NULL -- an admin.Effect
);
CREATE INDEX decisions_by_event ON decisions (event);
CREATE INDEX decisions_by_time ON decisions (happened, id, team, effect);
CREATE INDEX decisions_by_rule ON decisions (rule, happened, id, team, effect);
CREATE INDEX decisions_by_person ON decisions (person, happened, id);

CREATE TABLE rule_days (
    day    INTEGER NOT NULL, -- since 1970, in UTC
    team   INTEGER NOT NULL,
    gate   TEXT NOT NULL,
    rule   TEXT NOT NULL,
    effect TEXT NOT NULL,
    times  INTEGER NOT NULL,
    PRIMARY KEY (day, team, gate, rule, effect)
) WITHOUT ROWID;

-- The sums of person_days for each week and month, and for each day without the split by model.
CREATE TABLE person_periods (
    per     TEXT NOT NULL,
    day     TEXT NOT NULL, -- the first of the period
    person  INTEGER NOT NULL,
    team    TEXT NOT NULL,
    billing TEXT NOT NULL,
    tokens  INTEGER NOT NULL,
    micros  INTEGER NOT NULL,
    picos   INTEGER NOT NULL,
    PRIMARY KEY (per, day, person, team, billing)
) WITHOUT ROWID;
CREATE INDEX person_periods_by_person ON person_periods (person);
CREATE INDEX person_periods_by_team ON person_periods (per, day, team);

-- The same for each model and month, in each team with the teams below it.
CREATE TABLE model_months (
    team   TEXT NOT NULL,
    day    TEXT NOT NULL, -- the first of the month
    host   TEXT NOT NULL,
    model  TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    micros INTEGER NOT NULL,
    picos  INTEGER NOT NULL,
    PRIMARY KEY (team, day, host, model)
) WITHOUT ROWID;

CREATE INDEX subscriptions_by_plan ON subscriptions (host, kind, plan, person);

-- The events of one session in one upload, whose content waits to be indexed.
CREATE TABLE unindexed (
    low     INTEGER PRIMARY KEY,
    high    INTEGER NOT NULL,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE
);
CREATE INDEX unindexed_by_session ON unindexed (session);

-- The keyed hashes of the words in a few events of one session. They go with the oldest of that content.
CREATE TABLE words (
    id    INTEGER PRIMARY KEY REFERENCES contents ON DELETE CASCADE,
    low   INTEGER NOT NULL,
    high  INTEGER NOT NULL,
    terms TEXT NOT NULL -- sorted, with spaces between
);
CREATE FULLTEXT INDEX ON words;
