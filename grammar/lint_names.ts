/** The checks of what a member's line names in the user's settings, and of its stand-ins. */
import {
  fallbackProblem,
  isAccountName,
  mcpProblem,
  splitMcpEntry,
  standInText,
} from "./account_values.ts";
import { didYouMean, quote, spanFor } from "./diagnostic.ts";
import type { Facts } from "./facts.ts";
import { lintModel } from "./lint_model.ts";
import type { Diagnostic, Member, StandIn } from "./teamfile.ts";
import type { CommandsKey } from "./values.ts";

/** Commands that run whatever they are given, or code from the member's folder. */
const RUNS_ANY_CODE =
  /^(?:(?:ba|z)?sh|env|sudo|node|deno|bunx?|npm|npx|pnpm|yarn|python3?|pytest|uv|make|cargo|go|mvn|gradle|docker)(?: |$)|^git$|^\.\.?\//;

export function* lintNames(member: Member, facts: Facts): Generator<Diagnostic> {
  // The parser has reported a value that is written wrongly.
  if (isAccountName(member.account ?? "")) {
    yield* lintAccount(member, "account", { name: member.account, facts });
  }
  if (!mcpProblem(member.mcp.join())) yield* lintServers(member, facts);
  for (const standIn of member.fallback) {
    if (!fallbackProblem(standInText(standIn))) yield* lintStandIn(member, standIn, facts);
  }
  for (const key of ["allow", "unconfined"] as const) {
    for (const entry of member[key]) yield* lintCommandEntry(member, key, entry);
  }
  yield* lintUnconfined(member);
}

function* lintAccount(
  member: Member,
  key: string,
  { name, facts: { accounts } }: { name?: string; facts: Facts },
): Generator<Diagnostic> {
  if (name === undefined || !accounts || accounts.includes(name)) return;
  const add = `add [accounts.${name}] to config.toml`;
  yield unknown(member, key, { what: "account", name, known: accounts, add });
}

function* lintServers(member: Member, facts: Facts): Generator<Diagnostic> {
  if (member.mcp.length === 0) return;
  if (facts.providers.get(member.provider)?.servers === false) {
    const message = `provider "${member.provider}" can't be given MCP servers`;
    yield { severity: "error", code: "unsupported-mcp", message, span: spanFor(member, "mcp") };
    return;
  }
  const known = facts.serversOf?.(member);
  for (const name of new Set(member.mcp.map((entry) => splitMcpEntry(entry).server))) {
    if (!known || known.includes(name)) continue;
    const add = `add [mcp.${name}] to config.toml`;
    yield unknown(member, "mcp", { what: "server", name, known, add });
  }
}

function* lintStandIn(member: Member, standIn: StandIn, facts: Facts): Generator<Diagnostic> {
  const { provider: name, model, account } = standIn;
  yield* lintAccount(member, "fallback", { name: account, facts });
  if (!facts.providerNames.includes(name)) {
    yield unknown(member, "fallback", { what: "provider", name, known: facts.providerNames });
    return;
  }
  const span = spanFor(member, "fallback");
  const provider = facts.providers.get(name);
  const reason = standInText(standIn) === standInText(member)
    ? "it is the member's own provider, model and account"
    : member.access === "read" && provider?.access.includes("read") === false
    ? "it can't enforce access=read"
    : member.mcp.length > 0 && provider?.servers === false && "it can't be given MCP servers";
  if (reason) {
    const message = `${quote(standInText(standIn))} can't stand in: ${reason}`;
    yield { severity: "warning", code: "unusable-fallback", message, span };
  }
  const problem = lintModel({ ...member, provider: name, model, account }, facts);
  if (problem) yield { ...problem, span, help: undefined };
}

function* lintUnconfined(member: Member): Generator<Diagnostic> {
  if (member.access === "read" || member.access === "full") return;
  for (const entry of member.unconfined.filter((command) => RUNS_ANY_CODE.test(command))) {
    yield {
      severity: "warning",
      code: "risky-unconfined",
      message: `with ${quote(entry)} in unconfined=, an agent's code runs with all your rights`,
      span: spanFor(member, "unconfined"),
      help: "allow= gives a command the network, and expose= a path, a port or a variable",
    };
  }
}

/** These keys take shell commands, and people also put a CLI's own permission rules there. */
function* lintCommandEntry(member: Member, key: CommandsKey, entry: string): Generator<Diagnostic> {
  const [, server, tool] = entry.match(/^mcp__([\w-]+?)(?:__(.*))?$/) ?? [];
  const [isRule, command] = entry.match(/^[A-Z]\w+\((.*?)[: ]?\*?\)$/) ?? [];
  if (!server && !isRule) return;
  const shell = entry.startsWith("Bash(") ? `, as in ${key}="${command}"` : "";
  yield {
    severity: "warning",
    code: `unsupported-${key}`,
    message: `${quote(entry)} in ${key}= has no effect, as it is no shell command`,
    span: spanFor(member, key),
    help: server
      ? `give MCP tools with mcp=${server}${tool && tool !== "*" ? `:${tool}` : ""}`
      : `${key}= takes the first words of commands${shell}`,
  };
}

function unknown(
  member: Member,
  key: string,
  found: { what: string; name: string; known: readonly string[]; add?: string },
): Diagnostic {
  const { what, name, known, add } = found;
  const span = spanFor(member, key);
  return {
    severity: "error",
    code: `unknown-${what}`,
    message: `Unknown ${what} ${quote(name)} in ${key}=`,
    span,
    // No fix: a guess could spend on the wrong login.
    label: didYouMean(name, known, span).label,
    help: known.length > 0 ? `the ${what}s are ${known.join(", ")}` : `there are none yet; ${add}`,
  };
}
