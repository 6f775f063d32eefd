/**
 * Inboxes and flow runs. A message is filed as unread for each of its readers when it is sent, so
 * neither sending nor receiving ever walks the thread.
 */
export const INBOX_SCHEMA = `
CREATE TABLE inboxes (
  id TEXT PRIMARY KEY,
  name TEXT NOT NULL,
  teamfile TEXT UNIQUE,
  created_at TEXT NOT NULL,
  used_at INTEGER NOT NULL,
  messages INTEGER NOT NULL DEFAULT 0,
  extra_json TEXT NOT NULL
) STRICT;
CREATE INDEX inboxes_by_name ON inboxes (name);

CREATE TABLE inbox_readers (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  inbox_id TEXT NOT NULL,
  name TEXT NOT NULL,
  member_id INTEGER,
  listed INTEGER NOT NULL DEFAULT 1
) STRICT;
CREATE INDEX inbox_readers_by_inbox ON inbox_readers (inbox_id);

CREATE TABLE inbox_messages (
  seq INTEGER PRIMARY KEY AUTOINCREMENT,
  inbox_id TEXT NOT NULL,
  id TEXT NOT NULL,
  sent_at INTEGER NOT NULL,
  json TEXT NOT NULL,
  UNIQUE (inbox_id, id)
) STRICT;
CREATE INDEX inbox_messages_in_order ON inbox_messages (inbox_id, seq);

CREATE TABLE inbox_unread (
  reader_id INTEGER NOT NULL,
  seq INTEGER NOT NULL,
  owner TEXT,
  PRIMARY KEY (reader_id, seq)
) STRICT, WITHOUT ROWID;

CREATE TABLE inbox_reads (
  seq INTEGER NOT NULL,
  name TEXT NOT NULL,
  read_at TEXT NOT NULL,
  UNIQUE (seq, name)
) STRICT;

CREATE TABLE flow_runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  folder TEXT NOT NULL UNIQUE,
  started_at INTEGER NOT NULL,
  owner TEXT,
  pid INTEGER,
  task TEXT NOT NULL,
  settings_json TEXT NOT NULL,
  plan_json TEXT
) STRICT;

CREATE TABLE flow_steps (
  run_id INTEGER NOT NULL,
  id TEXT NOT NULL,
  state TEXT NOT NULL,
  turn_id INTEGER,
  turns INTEGER NOT NULL DEFAULT 0,
  started_at INTEGER,
  ended_at INTEGER,
  duration_ms INTEGER,
  cost_usd REAL,
  cost_estimated INTEGER NOT NULL DEFAULT 0,
  error_kind TEXT,
  note TEXT,
  git_commit TEXT,
  reply TEXT,
  PRIMARY KEY (run_id, id)
) STRICT;
`;
