/**
 * Format 3: where a task stands in the queue, flaky checks, and whose a default branch is. A branch
 * that two teams have shared stays with the one that used it first.
 */
export const QUEUE_SCHEMA = `
ALTER TABLE task_runs ADD COLUMN queue_json TEXT NOT NULL DEFAULT '{}';
ALTER TABLE tasks ADD COLUMN runner TEXT;
ALTER TABLE tasks ADD COLUMN live_log TEXT;
ALTER TABLE tasks ADD COLUMN flakes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE checks ADD COLUMN is_flake INTEGER NOT NULL DEFAULT 0;
CREATE INDEX checks_flaked ON checks (ended_at) WHERE is_flake;

CREATE TABLE default_branches (
  repository TEXT NOT NULL,
  branch TEXT NOT NULL COLLATE NOCASE,
  team TEXT NOT NULL,
  PRIMARY KEY (repository, branch)
) STRICT;
INSERT OR IGNORE INTO default_branches
  SELECT checkout || '/.git', landing_branch, team FROM tasks
  WHERE checkout IS NOT NULL AND landing_branch LIKE 'lmctl%/%/landed%' ORDER BY id;
`;
