/** Format 3: the issue and the list that a task came from. Format 2 kept no list, so that is "". */
export const ISSUES_SCHEMA = `
ALTER TABLE tasks ADD COLUMN issue INTEGER;
ALTER TABLE tasks ADD COLUMN list TEXT NOT NULL DEFAULT '';
`;
