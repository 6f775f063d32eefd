/** Times are milliseconds since 1970. An `owner` names the liveness file of a process. */
export const TURNS_SCHEMA = `
CREATE TABLE teams (
  path TEXT PRIMARY KEY,
  granted INTEGER NOT NULL DEFAULT 0,
  used_at INTEGER NOT NULL
) STRICT;

CREATE TABLE members (
  id INTEGER PRIMARY KEY,
  team TEXT NOT NULL,
  alias TEXT NOT NULL,
  session_id TEXT,
  listed INTEGER NOT NULL,
  messages INTEGER NOT NULL DEFAULT 0,
  grant_json TEXT,
  pruned_until INTEGER
) STRICT;
CREATE INDEX members_by_team ON members (team);
CREATE INDEX members_by_session ON members (session_id);

CREATE TABLE sessions (
  id TEXT NOT NULL,
  provider TEXT NOT NULL,
  member_id INTEGER,
  memo TEXT,
  briefing TEXT,
  model TEXT,
  messages INTEGER NOT NULL DEFAULT 0,
  context_tokens INTEGER,
  context_window INTEGER,
  PRIMARY KEY (id, provider)
) STRICT;

CREATE TABLE seen_models (
  provider TEXT NOT NULL,
  model TEXT NOT NULL,
  PRIMARY KEY (provider, model)
) STRICT, WITHOUT ROWID;

CREATE TABLE turns (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  member_id INTEGER NOT NULL,
  sender_id INTEGER,
  parent_id INTEGER,
  awaited INTEGER NOT NULL DEFAULT 1,
  kind TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'running',
  provider TEXT NOT NULL,
  session_id TEXT,
  owner TEXT NOT NULL,
  pid INTEGER NOT NULL,
  provider_pid INTEGER,
  provider_started_at INTEGER,
  stop_requested INTEGER NOT NULL DEFAULT 0,
  messages_before INTEGER,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  model TEXT,
  input_tokens INTEGER,
  output_tokens INTEGER,
  cache_read_tokens INTEGER,
  cache_write_tokens INTEGER,
  cost_usd REAL,
  cost_estimated INTEGER NOT NULL DEFAULT 0,
  error_kind TEXT,
  error_message TEXT,
  reset_at INTEGER,
  prompt TEXT,
  reply TEXT
) STRICT;
CREATE INDEX turns_by_member ON turns (member_id, started_at);
CREATE INDEX turns_by_start ON turns (started_at);
CREATE INDEX turns_running ON turns (id) WHERE state = 'running';

CREATE TABLE events (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  turn_id INTEGER NOT NULL,
  at INTEGER NOT NULL,
  type TEXT NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_turn ON events (turn_id);

CREATE TABLE messages (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sender_id INTEGER,
  receiver_id INTEGER NOT NULL,
  in_lane INTEGER NOT NULL,
  state TEXT NOT NULL,
  reply_to INTEGER,
  hops INTEGER NOT NULL,
  budgets TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  not_before INTEGER,
  owner TEXT,
  turn_id INTEGER,
  owed INTEGER NOT NULL DEFAULT 0,
  error_kind TEXT,
  error_message TEXT,
  created_at INTEGER NOT NULL,
  settled_at INTEGER,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_sender ON messages (sender_id);
CREATE INDEX messages_by_turn ON messages (turn_id);
CREATE INDEX messages_owed ON messages (sender_id) WHERE owed;
CREATE INDEX messages_in_flight ON messages (sender_id) WHERE state = 'in_flight';
CREATE INDEX messages_pending ON messages (receiver_id, sender_id)
  WHERE in_lane AND state IN ('queued', 'in_flight', 'failed');

CREATE TABLE deliveries (
  message_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  PRIMARY KEY (message_id, turn_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE waits (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  member_id INTEGER NOT NULL,
  sender_id INTEGER,
  waiter_turn_id INTEGER,
  in_line INTEGER NOT NULL,
  owner TEXT NOT NULL,
  pid INTEGER NOT NULL,
  since INTEGER NOT NULL
) STRICT;

CREATE TABLE budgets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  max_usd REAL,
  max_turns INTEGER,
  spent_usd REAL NOT NULL DEFAULT 0,
  turns INTEGER NOT NULL DEFAULT 0,
  created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE worktrees (
  path TEXT PRIMARY KEY,
  branch TEXT NOT NULL,
  checkout TEXT NOT NULL,
  git_dir TEXT NOT NULL,
  common_dir TEXT NOT NULL,
  member_id INTEGER
) STRICT;

CREATE TABLE daily_spend (
  day TEXT NOT NULL,
  member_id INTEGER NOT NULL,
  usd REAL NOT NULL,
  PRIMARY KEY (day, member_id)
) STRICT, WITHOUT ROWID;
`;
