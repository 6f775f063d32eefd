/** Format 2: usage limits, and the stand-ins that work while one lasts. An empty name is none. */
export const LIMITS_SCHEMA = `
ALTER TABLE turns ADD COLUMN error_cause TEXT;
ALTER TABLE turns ADD COLUMN stand_in TEXT;
ALTER TABLE messages ADD COLUMN heard_in TEXT NOT NULL DEFAULT '[]';

CREATE TABLE limits (
  provider TEXT NOT NULL,
  account TEXT NOT NULL,
  model TEXT NOT NULL,
  message TEXT NOT NULL,
  since INTEGER NOT NULL,
  reset_at INTEGER,
  next_try_at INTEGER NOT NULL,
  probes INTEGER NOT NULL,
  probe_turn_id INTEGER,
  PRIMARY KEY (provider, account, model)
) STRICT, WITHOUT ROWID;

CREATE TABLE limit_windows (
  provider TEXT NOT NULL,
  account TEXT NOT NULL,
  name TEXT NOT NULL,
  used_share REAL NOT NULL,
  reset_at INTEGER,
  seen_at INTEGER NOT NULL,
  PRIMARY KEY (provider, account, name)
) STRICT, WITHOUT ROWID;
`;
