/**
 * A workspace's state is a file beside it, so the store keeps only whose it is. A row of a linked
 * worktree goes once that is taken over. Tasks always had such a file.
 */
export const WORKSPACES_SCHEMA = `
CREATE TABLE linked_worktrees (
  path TEXT PRIMARY KEY,
  branch TEXT NOT NULL,
  checkout TEXT NOT NULL
) STRICT;

INSERT INTO linked_worktrees SELECT path, branch, checkout FROM worktrees
WHERE path NOT IN (SELECT worktree FROM tasks WHERE worktree IS NOT NULL);

DELETE FROM worktrees WHERE member_id IS NULL;
ALTER TABLE worktrees DROP COLUMN branch;
ALTER TABLE worktrees DROP COLUMN checkout;
ALTER TABLE worktrees DROP COLUMN git_dir;
ALTER TABLE worktrees DROP COLUMN common_dir;
`;
