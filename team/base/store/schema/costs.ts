/** Format 2: how each turn was priced and paid for, and what a running turn holds back. */
export const COSTS_SCHEMA = `
ALTER TABLE turns ADD COLUMN priced_by TEXT;
ALTER TABLE turns ADD COLUMN paid_by TEXT;
CREATE INDEX turns_by_model ON turns (provider, model) WHERE model IS NOT NULL;

CREATE TABLE reservations (
  turn_id INTEGER PRIMARY KEY,
  payer_id INTEGER NOT NULL,
  budgets TEXT NOT NULL,
  usd REAL NOT NULL,
  calling INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE list_prices (
  provider TEXT NOT NULL,
  model TEXT NOT NULL,
  day TEXT NOT NULL,
  json TEXT NOT NULL,
  PRIMARY KEY (provider, model)
) STRICT, WITHOUT ROWID;
`;
