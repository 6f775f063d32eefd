/** Format 2: what members ask of a person, steering, streamed text and warm processes. */
export const LIVE_SCHEMA = `
ALTER TABLE turns ADD COLUMN provider_mark TEXT;
ALTER TABLE events ADD COLUMN exit_code INTEGER;

CREATE TABLE drafts (
  turn_id INTEGER PRIMARY KEY,
  text TEXT NOT NULL
) STRICT;

CREATE TABLE asks (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  kind TEXT NOT NULL,
  member_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  owner TEXT NOT NULL,
  state TEXT NOT NULL DEFAULT 'open',
  since INTEGER NOT NULL,
  waits_until INTEGER,
  closed_at INTEGER,
  untold INTEGER NOT NULL DEFAULT 0,
  choices_json TEXT NOT NULL,
  tool TEXT,
  command TEXT,
  path TEXT,
  text TEXT NOT NULL,
  answer TEXT
) STRICT;
CREATE INDEX asks_open ON asks (member_id) WHERE state = 'open';
CREATE INDEX asks_untold ON asks (member_id) WHERE untold;

CREATE TABLE steering (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  member_id INTEGER NOT NULL,
  turn_id INTEGER NOT NULL,
  state TEXT NOT NULL DEFAULT 'offered',
  interrupts INTEGER NOT NULL,
  route TEXT,
  created_at INTEGER NOT NULL,
  text TEXT NOT NULL
) STRICT;
CREATE INDEX steering_offered ON steering (turn_id) WHERE state = 'offered';
CREATE INDEX steering_accepted ON steering (member_id) WHERE state = 'accepted';

CREATE TABLE warm_processes (
  mark TEXT PRIMARY KEY,
  member_id INTEGER NOT NULL,
  provider TEXT NOT NULL,
  session_id TEXT NOT NULL,
  owner TEXT NOT NULL,
  pid INTEGER,
  started_at INTEGER,
  exit_by INTEGER
) STRICT;
`;
