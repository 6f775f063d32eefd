/** Format 3: the issue that a task came from. */
export const ISSUES_SCHEMA = `
ALTER TABLE tasks ADD COLUMN issue INTEGER;
`;
