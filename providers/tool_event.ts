import type { Json, ProviderEvent } from "./contract.ts";

export type ToolEvent = Extract<ProviderEvent, { type: "tool" }>;

/** The argument that says most about a tool call, best first. */
const TELLING = ["command", "member", "pattern", "file_path", "path", "url", "query"];

/** The event for a call of a tool with these arguments. */
export function toolEvent(name: string | undefined, input: Json): ToolEvent {
  const detail = TELLING.map((key) => input.string(key)).find(Boolean);
  return { type: "tool", name: name ?? "tool", detail };
}
