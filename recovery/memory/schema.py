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

-- One row a record. An imported doc has no `facts`, and a damaged record has only a `problem`.
CREATE TABLE sessions (id TEXT PRIMARY KEY, stamp TEXT, problem TEXT, native_id TEXT, project TEXT, root TEXT, head TEXT,
                       cwd TEXT, ended TEXT, at_risk INTEGER, has_todos INTEGER, last_turn TEXT, facts TEXT,
                       unread_tokens INTEGER, unread_risk REAL);
CREATE INDEX sessions_of_project ON sessions (project, ended, id);
CREATE INDEX sessions_unread ON sessions (project, native_id) WHERE unread_tokens > 0;
CREATE INDEX sessions_by_stamp ON sessions (stamp, id);
-- Each id follows a space, so that one substring search tests them all for a prefix.
CREATE TABLE ids (session TEXT PRIMARY KEY REFERENCES sessions ON DELETE CASCADE, items TEXT, passages TEXT);

-- The sessions' items with reviews applied, and the logged entries with amendments applied.
-- `forbids` holds the terms of one that rules something out.
CREATE TABLE points (number INTEGER PRIMARY KEY, id TEXT, session TEXT REFERENCES sessions ON DELETE CASCADE,
                     project TEXT, ended TEXT, trusted INTEGER, settled INTEGER, role TEXT, reviewed INTEGER,
                     forbids TEXT, body TEXT);
CREATE INDEX points_by_role ON points (project, role, reviewed, ended, session, id) WHERE role != '';
CREATE INDEX points_of_session ON points (session);
CREATE INDEX points_of_project ON points (project, trusted, ended DESC, session DESC);
CREATE INDEX points_that_forbid ON points (project, id, forbids) WHERE forbids != '';
CREATE TABLE places (point INTEGER REFERENCES points ON DELETE CASCADE, project TEXT, place TEXT, weight REAL,
                     PRIMARY KEY (point, place)) WITHOUT ROWID;
CREATE INDEX places_of_project ON places (project, place, weight);
CREATE TABLE entries (project TEXT, id TEXT, position INTEGER, forbids TEXT, body TEXT, PRIMARY KEY (project, id));

-- The log's links, attached to today's points, and what follows from them: `old` gives way to `new`, or is disputed.
-- A project is unlinked from a write until these are made again.
CREATE TABLE every_link (project TEXT, id TEXT, body TEXT);
CREATE INDEX every_link_of_project ON every_link (project);
CREATE TABLE links (project TEXT, old TEXT, new TEXT, relation TEXT, PRIMARY KEY (project, old));
CREATE INDEX links_by_new ON links (project, new, relation);
CREATE TABLE disputes (project TEXT, rule TEXT, against TEXT, PRIMARY KEY (project, rule));
CREATE TABLE unlinked (project TEXT PRIMARY KEY);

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
"""
VERSION = zlib.crc32(SCHEMA.encode()) >> 1
