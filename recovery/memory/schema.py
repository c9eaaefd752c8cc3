"""The tables of cache/state.db. All are derived, so a change here needs no migration: the file is made anew."""

import zlib

SCHEMA = """
-- Raise this when a rule that fills a table changes, such as where passages are cut: rules 6

-- What the tables were made from. `name` is a log file's, or stands for the folder of records.
CREATE TABLE stamps (name TEXT PRIMARY KEY, stamp TEXT NOT NULL);

-- The log, line for line. `turn` orders the lines: a file keeps its order even if the clock was set back.
CREATE TABLE log (file TEXT, line INTEGER, turn TEXT, id TEXT, time TEXT, machine TEXT, type TEXT, project TEXT,
                  fields TEXT, PRIMARY KEY (file, line));
CREATE INDEX log_of_project ON log (project, type);
CREATE INDEX log_of_type ON log (type);
CREATE INDEX log_by_id ON log (id);
-- The ids that a line names: what it amends, replaces or links.
CREATE TABLE mentions (project TEXT, id TEXT, named TEXT, PRIMARY KEY (project, id, named)) WITHOUT ROWID;
CREATE INDEX mentions_of ON mentions (project, named);
CREATE INDEX log_by_turn ON log (project, turn);
-- The lines that cannot be used, with '' for a project that is not known; and the files that were seen to have lost some.
CREATE TABLE damaged_lines (file TEXT, project TEXT);
CREATE TABLE shortened (file TEXT PRIMARY KEY);

-- One row a record. An imported doc has no `facts`, and a damaged record has only a `problem`, and in
-- `damaged_in` its project, or '' if that cannot be read either.
CREATE TABLE sessions (id TEXT PRIMARY KEY, stamp TEXT, problem TEXT, native_id TEXT, project TEXT, root TEXT, head TEXT,
                       cwd TEXT, ended TEXT, at_risk INTEGER, has_todos INTEGER, last_turn TEXT, facts TEXT,
                       unread_tokens INTEGER, unread_risk REAL, damaged_in TEXT);
CREATE INDEX sessions_damaged ON sessions (damaged_in) WHERE damaged_in IS NOT NULL;
CREATE INDEX sessions_of_project ON sessions (project, ended, id);
CREATE INDEX sessions_unread ON sessions (project, native_id) WHERE unread_tokens > 0;
CREATE INDEX sessions_by_stamp ON sessions (stamp, id);
-- Each id follows a space, so that one substring search tests them all for a prefix.
CREATE TABLE ids (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, items TEXT, passages TEXT);

-- The sessions' items with reviews applied, and the logged entries with amendments applied.
CREATE TABLE points (number INTEGER PRIMARY KEY, id TEXT, session TEXT REFERENCES sessions ON DELETE CASCADE,
                     project TEXT, ended TEXT, trusted INTEGER, settled INTEGER, role TEXT, reviewed INTEGER,
                     body TEXT);
CREATE INDEX points_by_role ON points (project, role, reviewed, ended, session, id) WHERE role != '';
CREATE INDEX points_of_session ON points (session);
CREATE INDEX points_of_project ON points (project, trusted, ended DESC, session DESC);
CREATE INDEX points_argued ON points (project) WHERE trusted = 1 AND NOT settled;
CREATE TABLE places (point INTEGER REFERENCES points ON DELETE CASCADE, project TEXT, place TEXT, weight REAL,
                     PRIMARY KEY (point, place)) WITHOUT ROWID;
CREATE INDEX places_of_project ON places (project, place, weight);
-- `place` orders the entries as the log does. A dismissed one is on no `shelf`.
CREATE TABLE entries (number INTEGER PRIMARY KEY, project TEXT, id TEXT, place TEXT, time TEXT, file TEXT,
                      checksum INTEGER, shelf TEXT, users_rule INTEGER, replaced_by TEXT, files TEXT, body TEXT,
                      UNIQUE (project, id));
CREATE INDEX entries_on_shelf ON entries (project, shelf, place);
CREATE INDEX entries_by_time ON entries (project, time);
CREATE INDEX entries_of_file ON entries (project, file, checksum);
CREATE INDEX entries_replaced ON entries (project) WHERE replaced_by IS NOT NULL;
CREATE INDEX entries_with_files ON entries (project, files) WHERE files IS NOT NULL;

-- Each trusted point, and each entry that is not dismissed, with its terms. If it rules something out, `forbids` is
-- how many terms its wording has. `reversals` holds the ids of the points that a rule of the user's reverses in words.
CREATE TABLE statements (number INTEGER PRIMARY KEY, point INTEGER UNIQUE REFERENCES points ON DELETE CASCADE,
                         entry INTEGER UNIQUE REFERENCES entries ON DELETE CASCADE, project TEXT, id TEXT, kind TEXT,
                         time TEXT, pending INTEGER, open INTEGER, forbids INTEGER);
CREATE INDEX statements_by_id ON statements (id, project);
CREATE INDEX statements_of_sessions ON statements (project, time) WHERE point IS NOT NULL AND NOT open;
CREATE INDEX statements_logged ON statements (project, kind) WHERE entry IS NOT NULL;
CREATE TABLE terms (statement INTEGER REFERENCES statements ON DELETE CASCADE, term TEXT, parts INTEGER,
                    PRIMARY KEY (statement, term)) WITHOUT ROWID;
CREATE INDEX terms_by_name ON terms (term, statement, parts);
CREATE TABLE reversals (rule INTEGER REFERENCES entries ON DELETE CASCADE, point TEXT, PRIMARY KEY (rule, point));

-- The ledger in order, where `lapses` is when a dead session's todo was last touched; and what the user has dismissed.
CREATE TABLE tasks (project TEXT, lapses TEXT, body TEXT);
CREATE INDEX tasks_of_project ON tasks (project, lapses);
CREATE TABLE dismissed (project TEXT, id TEXT, PRIMARY KEY (project, id)) WITHOUT ROWID;

-- The log's links, attached to today's points, and what follows from them: `old` gives way to `new`, or is disputed.
-- A project is unlinked from a write until these are made again.
CREATE TABLE every_link (project TEXT, id TEXT, body TEXT);
CREATE INDEX every_link_of_project ON every_link (project);
CREATE TABLE links (project TEXT, old TEXT, new TEXT, relation TEXT, PRIMARY KEY (project, old));
CREATE INDEX links_by_new ON links (project, new, relation);
CREATE TABLE disputes (project TEXT, rule TEXT, against TEXT, PRIMARY KEY (project, rule));
-- How many of the sessions' points stand, so that the session-start hook need not go through them.
CREATE TABLE standing_points (project TEXT PRIMARY KEY, count INTEGER);
CREATE TABLE unlinked (project TEXT PRIMARY KEY);
-- What else links.py has to follow up: a 'line' of the log by its id, a 'point' by its time, or the 'tasks'.
CREATE TABLE due (project TEXT, what TEXT, key TEXT);
CREATE INDEX due_of_project ON due (project);

-- What a project's repository states, as of the last look at its checkout; and which files were since deleted or
-- rewritten, where `named` is a file and a day.
CREATE TABLE stated (project TEXT, id TEXT, source TEXT, body TEXT, PRIMARY KEY (project, id));
CREATE TABLE stated_stamps (project TEXT PRIMARY KEY, stamp TEXT);
CREATE TABLE checkouts (project TEXT PRIMARY KEY, looked TEXT);
CREATE TABLE fates (project TEXT, named TEXT, head TEXT, fate TEXT, PRIMARY KEY (project, named));

-- The gists of each failed command's output, and each session's distinct commands: see runs/table.py.
CREATE TABLE failures (id TEXT, session TEXT REFERENCES sessions ON DELETE CASCADE, outcome TEXT, gists TEXT);
CREATE INDEX failures_of_session ON failures (session);
CREATE TABLE commands (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, text TEXT);

-- The meaning of a point's words, by their hash.
CREATE TABLE vectors (text TEXT PRIMARY KEY, vector BLOB);

-- The transcripts that indexing has read. Both are JSON, since a path need not be UTF-8.
CREATE TABLE transcripts (path TEXT PRIMARY KEY, seen TEXT);

-- Short-lived notes of boot and the hooks: see scratch.py.
CREATE TABLE scratch (name TEXT PRIMARY KEY, value TEXT, expires REAL);
""" + "".join(
    f"""CREATE TRIGGER {what}_after_{table}_{change} AFTER {change} ON {table} WHEN {when.replace("row.", row)}
        BEGIN INSERT INTO due VALUES ({row}project, '{what}', {key.replace("row.", row)}); END;\n"""
    for change, row in (("insert", "new."), ("delete", "old."))
    for table, when, what, key in (
        ("log", "row.type IN ('logged', 'amendment', 'link')", "line", "row.id"),
        ("log", "row.type IN ('task', 'amendment', 'moved')", "tasks", "''"),
        ("sessions", "row.has_todos", "tasks", "''"),
        ("statements", "row.point IS NOT NULL", "point", "row.time"),
    )
)
VERSION = zlib.crc32(SCHEMA.encode()) >> 1
