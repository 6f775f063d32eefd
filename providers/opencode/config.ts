/** The config of one turn. opencode has no flags for a role, permissions or MCP servers. */
import type { Host, Json, Turn } from "../contract.ts";
import { withoutComments } from "../json_file.ts";
import { ask, jsonIn } from "./ask.ts";
import type { Cli } from "./dialect.ts";

type Member = Omit<Turn, "text">;

/** An agent's rules come after all of the user's, and the last rule that matches wins. */
export const READER_AGENT = "lmctl-reader";

/** Keeps what the user had in the config variable, for a member that this one starts in turn. */
const USER_CONFIG = "LMCTL_OPENCODE_USER_CONFIG";

/** The variables that carry the turn's config, laid over the user's own inline config. */
export async function configEnv(
  turn: Member,
  { dialect, host }: Cli,
  roleFile: string,
): Promise<Record<string, string>> {
  const own = host.env[USER_CONFIG] ?? (host.env.OPENCODE_CONFIG_CONTENT?.trim() || "{}");
  const user = host.parseJson(withoutComments(own)).value;
  if (!isObject(user)) throw new Error("OPENCODE_CONFIG_CONTENT is not a JSON object");
  const { name, command, args, timeoutMs } = turn.mcp;
  // The server inherits opencode's environment.
  const team = { type: "local", command: [command, ...args], enabled: true, timeout: timeoutMs };
  const layers = [
    dialect.config?.[turn.access] ?? {},
    turn.access === "read" ? await readerConfig(turn, host) : { permission: rulesFor(turn) },
    // Otherwise a call that would ask a person ends the turn without a reply.
    { experimental: { continue_loop_on_deny: true } },
    { instructions: [roleFile], mcp: { [name]: team } },
  ];
  const config = layers.reduce<unknown>(merge, user);
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), [USER_CONFIG]: own };
}

/** As rules for every agent, so that they hold for subagents too. */
function rulesFor(turn: Member): object {
  if (turn.access === "full") return teamTools(turn);
  // opencode has no sandbox, and by default runs any command.
  const bash = {
    "*": "deny",
    ...each([...turn.teamCommands, ...turn.allow].map((prefix) => `${prefix} *`), "allow"),
    // A rule matches a redirection along with its command, and the file could be anywhere.
    ...each(turn.teamCommands.map((prefix) => `${prefix} *>*`), "deny"),
  };
  return { bash, external_directory: writableFolders(turn), ...teamTools(turn) };
}

/** The rules that opencode has of itself for the tools that only read. */
const READING = {
  read: { "*": "allow", "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" },
  ...each(["grep", "glob", "list", "webfetch", "websearch", "todowrite"], "allow"),
  external_directory: { "*": "ask" },
};

/** Denies every tool, even one from a plugin, then puts back what the user lets it read. */
async function readerConfig(turn: Member, host: Host): Promise<object> {
  const { stdout, stderr } = await ask(host, ["debug", "config"]);
  const user = host.parseJson(jsonIn(stdout));
  if (!isObject(user.value)) throw new Error(`Cannot read its config: ${stderr}`);
  const kept = user.entries("permission").map(([name, rule]) => readingRules(name, rule));
  const layers = [READING, ...kept, { external_directory: writableFolders(turn) }, teamTools(turn)];
  const permission = layers.reduce<unknown>(merge, { "*": "deny" });
  return {
    agent: { [READER_AGENT]: { mode: "primary", permission } },
    mcp: each(user.entries("mcp").map(([name]) => name), { enabled: false }),
  };
}

function readingRules(name: string, rule: Json): object {
  // It prints `***` for a rule whose pattern has a word like "secret" in it.
  const actions = rule.entries().map(([pattern, action]) => [
    pattern,
    action.string() === "***" ? "deny" : action.value,
  ]);
  const tools = Object.keys(READING).filter((tool) => name === tool || name === "*");
  return each(tools, rule.string() ?? Object.fromEntries(actions));
}

function teamTools({ mcp }: Member): object {
  return each(mcp.tools.map((tool) => `${mcp.name}_${tool}`), "allow");
}

function writableFolders(turn: Member): object {
  return each(turn.writable.map((dir) => `${dir}/*`), "allow");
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
