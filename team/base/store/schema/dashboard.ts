/** Format 2: the hashes of the dashboard's tokens, the requests that it acted on, and dismissals. */
export const DASHBOARD_SCHEMA = `
CREATE TABLE dashboard_tokens (
  hash TEXT PRIMARY KEY,
  expires_at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE dashboard_requests (
  key TEXT PRIMARY KEY,
  at INTEGER NOT NULL,
  answer_json TEXT
) STRICT;

CREATE TABLE dismissals (
  key TEXT PRIMARY KEY,
  at INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
`;
