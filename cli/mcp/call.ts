import type { Json } from "../../providers/contract.ts";
import { LmctlError } from "../../team/error.ts";
import type { Tool } from "./tools.ts";

/** A tool as `tools/list` gives it. */
export function describeTool({ name, description, parameters }: Tool): object {
  const entries = Object.entries(parameters);
  const properties = entries.map((
    [key, { type = "string", description }],
  ) => [key, { type, description, ...type === "array" && { items: { type: "string" } } }]);
  const required = entries.filter(([, parameter]) => parameter.required).map(([key]) => key);
  const inputSchema = { type: "object", properties: Object.fromEntries(properties), required };
  return { name, description, inputSchema };
}

/** The command line for a tool call. No value can turn into a flag on the way. */
export function commandFor(tool: Tool, given: Json): { argv: string[]; input?: string } {
  const known = Object.keys(tool.parameters);
  const unknown = given.entries().find(([key]) => !known.includes(key));
  if (unknown) {
    throw new LmctlError(
      "usage",
      `${tool.name} has no "${unknown[0]}": it takes ${known.join(", ")}`,
    );
  }
  const flags: string[] = [];
  const positionals: string[] = [];
  let input: string | undefined;
  for (const [key, { flag, piped, required, type }] of Object.entries(tool.parameters)) {
    const items = type === "array" ? given.list(key).map(textOf).filter(Boolean) : [];
    const value = items.length > 0 ? JSON.stringify(items) : textOf(given.at(key));
    if (value === undefined && required) {
      throw new LmctlError("usage", `${tool.name} needs "${key}"`);
    }
    if (!flag) positionals.push(value ?? "");
    if (!flag || value === undefined || (type === "boolean" && value === "false")) continue;
    if (piped) input = value;
    flags.push(
      type === "boolean" && value === "true" ? `--${flag}` : `--${flag}=${piped ? "-" : value}`,
    );
  }
  while (positionals.at(-1) === "") positionals.pop();
  return { argv: [...tool.name.split("_"), ...flags, "--", ...positionals], input };
}

/** Models mix up `true` and `"true"`, or a list and its commas, and fill what is unused with "". */
function textOf(json: Json): string | undefined {
  const scalar = json.string() ?? json.number() ?? json.boolean();
  return (scalar === undefined ? json.list().map(textOf).join(",") : String(scalar)) || undefined;
}
