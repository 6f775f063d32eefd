/** Format 2: the sessions of `session=local`, and what a moved teamfile is recognised by. */
export const PLACES_SCHEMA = `
ALTER TABLE members ADD COLUMN local_json TEXT;

CREATE TABLE team_places (
  team TEXT PRIMARY KEY,
  first_path TEXT,
  file_id TEXT,
  folder_id TEXT,
  moves_json TEXT NOT NULL DEFAULT '[]',
  told_of_local INTEGER NOT NULL DEFAULT 0
) STRICT, WITHOUT ROWID;
`;
