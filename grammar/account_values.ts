/** The values of `account=`, `mcp=` and `fallback=`, which name things in the user's settings. */
import type { StandIn } from "./teamfile.ts";

export const MCP_SERVER_NAME = /^\w[\w-]*$/;

/** It begins with a letter, so that the date in a model such as `sonnet@20250929` is no account. */
export function isAccountName(text: string): boolean {
  return /^\p{L}[\p{L}\p{N}_.-]*$/u.test(text);
}

/** The entries of a list with commas, each once. */
export function readNames(value: string): string[] {
  return [...new Set(value.split(",").map((name) => name.trim()).filter(Boolean))];
}

/** An entry of `mcp=`, which is `NAME` or `NAME:TOOL`. */
export function splitMcpEntry(entry: string): { server: string; tool?: string } {
  const colon = entry.indexOf(":");
  if (colon < 0) return { server: entry };
  return { server: entry.slice(0, colon), tool: entry.slice(colon + 1) };
}

export function mcpProblem(value: string): string | undefined {
  const entries = readNames(value).map(splitMcpEntry);
  if (entries.some(({ server }) => server === "lmctl")) {
    return "every member already has lmctl's own tools";
  }
  const valid = entries.every(({ server, tool }) =>
    MCP_SERVER_NAME.test(server) && (tool === undefined || /^\w[\w.-]*$/.test(tool))
  );
  return valid ? undefined : "list servers or single tools, as in mcp=browser,docs:search";
}

/** Reads `provider[/model][@account]`. The model may itself hold a `/` or an `@`. */
export function readStandIn(text: string): StandIn {
  const at = text.lastIndexOf("@");
  const hasAccount = at >= 0 && isAccountName(text.slice(at + 1));
  const [provider, ...model] = (hasAccount ? text.slice(0, at) : text).split("/");
  return {
    provider: provider.toLowerCase(),
    ...model.length > 0 && { model: model.join("/") },
    ...hasAccount && { account: text.slice(at + 1) },
  };
}

/** A stand-in as `fallback=` spells it. */
export function standInText({ provider, model, account }: StandIn): string {
  return `${provider}${model ? `/${model}` : ""}${account ? `@${account}` : ""}`;
}

export function fallbackProblem(value: string): string | undefined {
  // The model goes on a provider's command line, where a leading dash makes a flag.
  const valid = readNames(value).map(readStandIn).every(({ provider, model }) =>
    /^[a-z][a-z0-9_-]*$/.test(provider) && !/^$|^-|@$|[\s;\p{Cc}]/u.test(model ?? "none")
  );
  return valid ? undefined : "list provider[/model][@account], as in fallback=claude@work,codex";
}
