/**
 * Format 3: what a run leaves to the next one, and what a task needs to go from member to member.
 * Format 2 kept a run's flags as a list of words, each flag with a value.
 */
export const NEXT_RUN_SCHEMA = `
ALTER TABLE task_runs ADD COLUMN ids_json TEXT NOT NULL DEFAULT '[]';
ALTER TABLE task_runs ADD COLUMN cut_off INTEGER NOT NULL DEFAULT 1;
UPDATE task_runs SET
  flags_json = (SELECT json_group_object(substr(flag.value, 3), flags_json ->> (flag.key + 1))
    FROM json_each(flags_json) AS flag WHERE flag.key % 2 = 0),
  cut_off = owner IS NOT NULL OR error_kind IS NOT NULL OR EXISTS (SELECT 1 FROM tasks
    WHERE tasks.team = task_runs.team AND state = 'queued' AND tasks.error_kind = 'interrupted');

ALTER TABLE tasks ADD COLUMN agents_head TEXT;
ALTER TABLE tasks ADD COLUMN earlier_lines_json TEXT NOT NULL DEFAULT '[]';
ALTER TABLE tasks ADD COLUMN escalated INTEGER NOT NULL DEFAULT 0;
`;
