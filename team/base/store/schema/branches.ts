/** Format 3: what became of landed tasks, and the base that each landing branch is built on. */
export const BRANCHES_SCHEMA = `
ALTER TABLE tasks ADD COLUMN earlier_commit TEXT;
ALTER TABLE tasks ADD COLUMN approved_round INTEGER;
ALTER TABLE tasks ADD COLUMN base_at_landing TEXT;
ALTER TABLE tasks ADD COLUMN taken INTEGER NOT NULL DEFAULT 0;
ALTER TABLE tasks ADD COLUMN taken_in TEXT;
ALTER TABLE tasks ADD COLUMN left_out_for INTEGER;
ALTER TABLE tasks ADD COLUMN drop_request TEXT;
CREATE INDEX tasks_to_drop ON tasks (team) WHERE drop_request IS NOT NULL;

CREATE TABLE landing_branches (
  team TEXT NOT NULL,
  checkout TEXT NOT NULL,
  name TEXT NOT NULL,
  base_ref TEXT NOT NULL DEFAULT 'HEAD',
  accepted_head TEXT,
  opened_at INTEGER NOT NULL DEFAULT 0,
  built_on TEXT,
  seen_json TEXT,
  move_json TEXT,
  drop_error_json TEXT,
  PRIMARY KEY (team, checkout, name)
) STRICT;
INSERT INTO landing_branches (team, checkout, name)
  SELECT DISTINCT team, checkout, landing_branch FROM tasks
  WHERE checkout IS NOT NULL AND landing_branch IS NOT NULL;
`;
