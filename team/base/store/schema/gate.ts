/**
 * Format 3: a task's work is a candidate commit, a check is a record of its own, and an approval can
 * be about work. A task that changed nothing used to count as done, and so those still do.
 */
export const GATE_SCHEMA = `
ALTER TABLE tasks ADD COLUMN folder_key TEXT NOT NULL DEFAULT '';
ALTER TABLE tasks ADD COLUMN candidate TEXT;
ALTER TABLE tasks ADD COLUMN candidate_round INTEGER;
ALTER TABLE tasks ADD COLUMN message TEXT;
ALTER TABLE tasks ADD COLUMN accepted INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN verdict_json TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tasks RENAME COLUMN judged_tree TO tree_to_restore;
UPDATE tasks SET folder_key = lower(hex(randomblob(4))), accepted = state = 'unchanged',
  candidate_round = iif(answered, rounds, NULL),
  verdict_json = coalesce((
    SELECT json_object('check', json ->> '$.check.command', 'reviewer', json ->> '$.review.reviewer')
    FROM rounds WHERE task_id = tasks.id AND tasks.state = 'landed' ORDER BY id DESC LIMIT 1), '{}');
ALTER TABLE tasks DROP COLUMN answered;

CREATE TABLE checks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  team TEXT NOT NULL,
  task_id INTEGER,
  round INTEGER,
  pass_key TEXT,
  command TEXT NOT NULL,
  exit_code INTEGER NOT NULL,
  log TEXT,
  ended_at INTEGER NOT NULL,
  output TEXT NOT NULL
) STRICT;
CREATE INDEX checks_by_task ON checks (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX checks_passed ON checks (team, pass_key) WHERE pass_key IS NOT NULL;

ALTER TABLE asks ADD COLUMN subject TEXT;
CREATE INDEX asks_by_subject ON asks (member_id, subject) WHERE subject IS NOT NULL;
`;
