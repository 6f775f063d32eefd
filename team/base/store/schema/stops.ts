/** Earlier formats told a person's stop from other interruptions only by the words of its message. */
function addStopped(table: string, message: string): string {
  return `
ALTER TABLE ${table} ADD COLUMN stopped INTEGER NOT NULL DEFAULT 0;
UPDATE ${table} SET stopped = 1 WHERE error_kind = 'interrupted' AND (
  instr(${message}, '\`lmctl stop\`') OR instr(${message}, 'by Ctrl-C')
  OR instr(${message}, 'by the script''s signal'));
`;
}

/** Format 3: whether the interruption that a row records was a person's wish. */
export const STOPS_SCHEMA: string = addStopped("turns", "error_message") +
  addStopped("messages", "error_message") + addStopped("flow_runs", "reason") +
  addStopped("flow_steps", "note") + addStopped("tasks", "reason") +
  addStopped("task_runs", "reason");
