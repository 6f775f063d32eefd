/** Format 2: each team's tasks, and its latest `task run`. */
export const TASKS_SCHEMA = `
CREATE TABLE tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  team TEXT NOT NULL,
  name TEXT NOT NULL COLLATE NOCASE,
  title TEXT NOT NULL,
  list_key TEXT,
  after_json TEXT NOT NULL,
  for_id INTEGER,
  check_command TEXT,
  added_by_id INTEGER,
  state TEXT NOT NULL DEFAULT 'queued',
  stop_requested INTEGER NOT NULL DEFAULT 0,
  member_id INTEGER,
  worktree TEXT,
  branch TEXT,
  base_commit TEXT,
  judged_tree TEXT,
  checkout TEXT,
  landing_branch TEXT,
  landing_commit TEXT,
  files INTEGER,
  added INTEGER,
  removed INTEGER,
  rounds INTEGER NOT NULL DEFAULT 0,
  rounds_before INTEGER NOT NULL DEFAULT 0,
  answered INTEGER NOT NULL DEFAULT 0,
  cost_usd REAL,
  cost_estimated INTEGER NOT NULL DEFAULT 0,
  error_kind TEXT,
  reason TEXT,
  created_at INTEGER NOT NULL,
  started_at INTEGER,
  ended_at INTEGER,
  body TEXT NOT NULL,
  note TEXT,
  feedback TEXT,
  reply TEXT,
  UNIQUE (team, name)
) STRICT;
CREATE INDEX tasks_by_state ON tasks (team, state);
CREATE INDEX tasks_by_key ON tasks (team, list_key) WHERE list_key IS NOT NULL;

CREATE TABLE task_runs (
  team TEXT PRIMARY KEY,
  owner TEXT,
  pid INTEGER NOT NULL,
  stop_requested INTEGER NOT NULL DEFAULT 0,
  budget_id INTEGER,
  flags_json TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  ended_at INTEGER,
  error_kind TEXT,
  reason TEXT
) STRICT;
`;
