/**
 * Format 3: which turns are expected to cost alike, what a turn's calls cost, who pays for a turn if
 * its lmctl dies, and all that a chat was sent with.
 */
export const CAPS_SCHEMA = `
ALTER TABLE turns ADD COLUMN cost_group TEXT;
ALTER TABLE turns ADD COLUMN calls_usd REAL NOT NULL DEFAULT 0;
CREATE INDEX turns_by_cost_group ON turns (cost_group) WHERE cost_group IS NOT NULL;
ALTER TABLE reservations ADD COLUMN in_line INTEGER NOT NULL DEFAULT 0;

CREATE TABLE meters (
  turn_id INTEGER PRIMARY KEY,
  json TEXT,
  incomplete INTEGER NOT NULL DEFAULT 0
) STRICT;

ALTER TABLE messages ADD COLUMN options_json TEXT;
`;
