import type { Json, ProviderEvent } from "../contract.ts";

export type ToolEvent = Extract<ProviderEvent, { type: "tool" }>;

/** The argument that says most about a tool call, best first. */
const TELLING = [
  "command",
  "member",
  "file_path",
  "filePath",
  "pattern",
  "path",
  "url",
  "query",
  "description",
];

/** The event for a call of a tool with these arguments. `keys` is for a CLI with its own names. */
export function toolEvent(
  name: string | undefined,
  input: Json,
  keys: readonly string[] = TELLING,
): ToolEvent {
  const detail = keys.map((key) => input.string(key)).find(Boolean);
  return { type: "tool", name: name ?? "tool", detail };
}
