/** Format 2: checked work, and the side sessions that tasks and reviews run in. */
export const WORK_SCHEMA = `
ALTER TABLE members ADD COLUMN made_from_id INTEGER;
ALTER TABLE members ADD COLUMN task_id INTEGER;
ALTER TABLE members ADD COLUMN line_json TEXT;
CREATE INDEX members_with_lines ON members (team) WHERE made_from_id IS NULL;
CREATE UNIQUE INDEX members_made_from ON members (made_from_id, alias)
  WHERE made_from_id IS NOT NULL;

ALTER TABLE turns ADD COLUMN unchecked INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN follows_id INTEGER;
ALTER TABLE turns ADD COLUMN task_id INTEGER;
CREATE INDEX turns_by_task ON turns (task_id) WHERE task_id IS NOT NULL;

ALTER TABLE flow_runs ADD COLUMN stop_requested INTEGER NOT NULL DEFAULT 0;

CREATE TABLE rounds (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  turn_id INTEGER,
  task_id INTEGER,
  ended_at INTEGER NOT NULL,
  json TEXT NOT NULL
) STRICT;
CREATE INDEX rounds_by_turn ON rounds (turn_id);
CREATE INDEX rounds_by_task ON rounds (task_id) WHERE task_id IS NOT NULL;

CREATE TABLE unchecked_work (
  member_id INTEGER NOT NULL,
  name TEXT NOT NULL,
  base_tree TEXT,
  since INTEGER NOT NULL,
  PRIMARY KEY (member_id, name)
) STRICT, WITHOUT ROWID;
`;
