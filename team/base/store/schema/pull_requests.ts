/** Format 3: what tasks have been published as, what was said there, and the labels that teams follow. */
export const PULL_REQUESTS_SCHEMA = `
CREATE TABLE pull_requests (
  task_id INTEGER PRIMARY KEY,
  state TEXT NOT NULL,
  url TEXT,
  number INTEGER,
  json TEXT NOT NULL
) STRICT;

CREATE TABLE pull_request_comments (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  task_id INTEGER NOT NULL,
  key TEXT NOT NULL,
  state TEXT NOT NULL,
  author TEXT NOT NULL,
  url TEXT NOT NULL,
  place TEXT,
  thread TEXT,
  seen_at INTEGER NOT NULL,
  text TEXT NOT NULL,
  UNIQUE (task_id, key)
) STRICT;

CREATE TABLE team_forges (
  team TEXT PRIMARY KEY,
  labels_json TEXT NOT NULL DEFAULT '{}',
  delay_json TEXT
) STRICT;
`;
