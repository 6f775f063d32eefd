/** Format 2: how a flow's latest run ended. */
export const FLOW_ENDS_SCHEMA = `
ALTER TABLE flow_runs ADD COLUMN ended_at INTEGER;
ALTER TABLE flow_runs ADD COLUMN error_kind TEXT;
ALTER TABLE flow_runs ADD COLUMN reason TEXT;
`;
