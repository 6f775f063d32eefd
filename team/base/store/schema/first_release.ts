/** Format 3: fills in what the first release didn't record, so that no reader has to allow for it. */
export const FIRST_RELEASE_SCHEMA = `
UPDATE sessions SET briefing = json_insert(briefing, '$.checks', '', '$.instructions', '')
  WHERE json_valid(briefing);
INSERT OR IGNORE INTO team_places (team) SELECT team FROM members;
`;
