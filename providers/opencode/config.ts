/** The config of one turn. opencode has no flags for a role, permissions or MCP servers. */
import { ask } from "../adapter/ask.ts";
import { fileHookSource } from "../adapter/file_calls.ts";
import { serversToStart } from "../adapter/invocation.ts";
import { parseSettings } from "../adapter/json_file.ts";
import { allowedPrefixes } from "../adapter/permit.ts";
import type { Host, Turn } from "../contract.ts";
import type { Cli, Dialect } from "./dialect.ts";

type Member = Omit<Turn, "text">;

/** An agent's rules come after all of the user's, and the last rule that matches wins. */
export const READER_AGENT = "lmctl-reader";

/** With a plugin, opencode waits for a package of its own, for over a minute if npm is out of reach. */
const NO_RETRIES = { npm_config_fetch_retries: "0" };

/** Keeps what the user had in the config variable, for a member that this one starts in turn. */
const USER_CONFIG = "LMCTL_OPENCODE_USER_CONFIG";

/** The variables that carry the turn's config, laid over the user's own inline config. */
export async function configEnv(
  turn: Member,
  { dialect, host }: Cli,
  roleFile: string,
): Promise<Record<string, string>> {
  const own = host.env[USER_CONFIG] ?? (host.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}");
  const user = parseSettings(own, host).value;
  if (!isObject(user)) throw new Error("OPENCODE_CONFIG_CONTENT is not a JSON object");
  const { name, command, args, timeoutMs } = turn.mcp;
  // The server inherits opencode's environment.
  const team = { type: "local", command: [command, ...args], enabled: true, timeout: timeoutMs };
  const servers = serversToStart(turn).map(({ name, command, args }) => [
    name,
    { type: "local", command: [command, ...args], enabled: true },
  ]);
  const confined = sandboxConfig(turn, { dialect, host });
  const layers = [
    dialect.config?.[turn.access] ?? {},
    turn.access === "read"
      ? await readerConfig(turn, host, merge(user, confined))
      : { permission: rulesFor(turn, dialect) },
    confined,
    // Otherwise a call that would ask a person ends the turn without a reply.
    { experimental: { continue_loop_on_deny: true } },
    { instructions: [roleFile], mcp: { ...Object.fromEntries(servers), [name]: team } },
  ];
  const config = layers.reduce<unknown>(merge, user);
  return {
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    [USER_CONFIG]: own,
    ...turn.sandbox && NO_RETRIES,
  };
}

/** Formatters and language servers are left off, as they run the project's programs unconfined. */
function sandboxConfig(turn: Member, { dialect, host }: Cli): object {
  if (!turn.sandbox) return {};
  const plugin = `${fileHookSource(turn)}
export const sandbox = async () => ({
  "tool.execute.before": async ({ tool }, { args }) => {
    const refusal = refusalOf(tool, args);
    if (refusal) throw new Error(refusal);
  },
});
`;
  const own = dialect.takesSandbox &&
    { shell: turn.sandbox.shell, plugin: [host.scratchFile("sandbox.mjs", plugin)] };
  return { formatter: false, lsp: false, ...own };
}

/** The rules are given for every agent, so that they hold for subagents too. */
function rulesFor(turn: Member, { takesSandbox }: Dialect): object {
  if (turn.access === "full") return serverRules(turn);
  const others = { external_directory: outsideFolders(turn), ...serverRules(turn) };
  if (turn.sandbox && !takesSandbox) return { bash: "deny", ...others };
  // opencode has no sandbox, and by default runs any command.
  const forAll = (rest: string, action: string): object =>
    each(allowedPrefixes(turn).map((prefix) => `${prefix} ${rest}`), action);
  // With lmctl's shell that is safe, and the user's own rules decide on the other commands.
  if (turn.sandbox) return { bash: forAll("*", "allow"), ...others };
  const bash = {
    "*": "deny",
    ...forAll("*", "allow"),
    // A rule matches a redirection along with its command, and the file could be anywhere.
    ...forAll("*>*", "deny"),
    ...forAll("*2>&1", "allow"),
    ...forAll("*>*>*", "deny"),
  };
  return { bash, ...others };
}

/** What only reads: tools whose rules have patterns, and tools that take a lone action. */
const READING_BY_PATTERN = ["read", "grep", "glob", "list", "external_directory"];
const READING_OUTRIGHT = ["webfetch", "websearch", "todowrite"];

/** Denies every tool, even a plugin's or a server's, then puts back the user's rules for reading. */
async function readerConfig(turn: Member, host: Host, user: unknown): Promise<object> {
  const agent = (fields: object) => ({ agent: { [READER_AGENT]: { mode: "primary", ...fields } } });
  // Unless this run has the sandbox's plugin too, it leaves a lock that holds up the turn's for a minute.
  const { stdout, stderr } = await ask(host, {
    args: ["debug", "agent", READER_AGENT],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify(merge(user, agent({}))), ...NO_RETRIES },
  });
  // A plugin may print lines of its own first.
  const rules = host.parseJson(stdout.slice(stdout.search(/^\{$/m))).list("permission");
  if (rules.length === 0) throw new Error(`Cannot read its permission rules: ${stderr}`);
  const kept = rules.flatMap((rule) => {
    const [name, pattern = "*", action] = ["permission", "pattern", "action"].map((key) =>
      rule.string(key)
    );
    const covered = (tool: string): boolean => name === tool || name === "*";
    return [
      each(READING_BY_PATTERN.filter(covered), { [pattern]: action }),
      each(pattern === "*" ? READING_OUTRIGHT.filter(covered) : [], action),
    ];
  });
  const layers = [...kept, { external_directory: outsideFolders(turn) }, serverRules(turn)];
  return agent({ permission: layers.reduce<unknown>(merge, { "*": "deny" }) });
}

/** The rules for the team's tools, and for those of the member's further servers. */
function serverRules(turn: Member): object {
  const rules: Record<string, string> = {};
  for (const { name, tools } of [...serversToStart(turn), turn.mcp]) {
    if (name !== turn.mcp.name) rules[`${name}_*`] = tools ? "deny" : "allow";
    for (const tool of tools ?? []) rules[`${name}_${tool}`] = "allow";
  }
  return rules;
}

function outsideFolders(turn: Member): object {
  return each([...turn.writable, ...turn.readable ?? []].map((dir) => `${dir}/*`), "allow");
}

function each(keys: readonly string[], value: unknown): Record<string, unknown> {
  return Object.fromEntries(keys.map((key) => [key, value]));
}

/** Objects merge and lists join. What is laid on comes last, as the last rule that matches wins. */
function merge(base: unknown, over: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(over)) return [...base, ...over];
  // A lone action is short for a rule that matches everything.
  if (typeof base === "string" && isObject(over)) return merge({ "*": base }, over);
  if (!isObject(base) || !isObject(over)) return over;
  return Object.fromEntries([
    ...Object.entries(base).filter(([key]) => !Object.hasOwn(over, key)),
    ...Object.entries(over).map(([key, value]) => [key, merge(base[key], value)]),
  ]);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
