/** gemini's command lines. It forgets model, role and permissions between runs. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { literalInput, workspaceFlags } from "../adapter/gemini_family.ts";
import { unset } from "../adapter/invocation.ts";
import { projectEnvNames } from "../adapter/project_env.ts";
import type { Host, Invocation, ResumedTurn, Turn } from "../contract.ts";
import { permissionFlags } from "./policy.ts";
import { shellEnv } from "./shell.ts";

/** One turn, but for the flag that names its session. */
export function turnInvocation(turn: Turn, host: Host, folder: ContextFolder): Invocation {
  return {
    args: ["--output-format=stream-json", ...memberFlags(turn, host, folder)],
    env: memberEnv(turn, host),
    stdin: literalInput(turn.text, folder, { lines: 2000, lineLength: 2000, length: Infinity }),
  };
}

export function interactive(turn: Omit<ResumedTurn, "text">, host: Host): Invocation {
  const flags = memberFlags(turn, host, new ContextFolder(host, turn.session.id));
  return { args: [`--resume=${turn.session.id}`, ...flags], env: memberEnv(turn, host) };
}

/** What a gemini that started lmctl left in the environment. With two of them, it won't open. */
const PARENT_MARKERS = [
  "GEMINI_CLI",
  "GEMINI_CLI_IN_SHELL",
  "GEMINI_CLI_NESTED_SESSION",
  "GEMINI_CLI_NO_RELAUNCH",
  "GEMINI_CLI_WORKTREE_HANDLED",
];

const LOGIN_VARIABLE =
  /^(GEMINI_(API_KEY|MODEL)|GOOGLE_(API_KEY|CLOUD_(PROJECT(_ID)?|LOCATION)|GENAI_USE_\w+))$/;

function memberFlags(turn: Omit<Turn, "text">, host: Host, folder: ContextFolder): string[] {
  // There is no flag for a role, but the GEMINI.md of each workspace folder joins the context.
  folder.write("GEMINI.md", withoutImports(turn.systemPrompt));
  return [
    "--skip-trust",
    ...turn.model ? [`--model=${turn.model}`] : [],
    ...workspaceFlags(turn, folder),
    ...permissionFlags(turn, host),
  ];
}

/** In a GEMINI.md, `@word` imports a file unless it is in code. */
function withoutImports(text: string): string {
  if (!/(^|\s)@/.test(text)) return text;
  const fence = "```" + (text.match(/`+/g)?.sort().at(-1) ?? "");
  return `${fence}\n${text}\n${fence}`;
}

function memberEnv(turn: Omit<Turn, "text">, host: Host): Invocation["env"] {
  // An empty value keeps the file's out. With NODE_OPTIONS gemini would run the member's code.
  const shadowed = Object.fromEntries(
    (turn.sandbox ? projectEnvNames(turn.dir, host) : [])
      .filter((name) => !LOGIN_VARIABLE.test(name)).map((name) => [name, ""]),
  );
  return { ...shadowed, ...unset(PARENT_MARKERS), ...shellEnv(turn, host) };
}
