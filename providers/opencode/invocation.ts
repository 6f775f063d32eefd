/** The command lines of opencode and its forks. */
import { ContextFolder } from "../adapter/context_folder.ts";
import { SHELL_TIMEOUT_MS } from "../adapter/invocation.ts";
import type { Invocation, ResumedTurn, Turn } from "../contract.ts";
import { configEnv, READER_AGENT } from "./config.ts";
import type { Cli } from "./dialect.ts";

/** One turn, but for the flag that names its session. */
export async function turnInvocation(
  turn: Turn,
  cli: Cli,
  folder: ContextFolder,
): Promise<Invocation> {
  return {
    args: [
      // It trusts $PWD over the real folder, unless it is told.
      ...["run", "--format=json", `--dir=${turn.dir}`],
      // Retries, and the cause of an "UnknownError", are told only in the log.
      ...["--print-logs", "--log-level=ERROR"],
      ...turn.effort ? [`--variant=${turn.effort}`] : [],
      ...memberFlags(turn),
    ],
    env: await memberEnv(turn, cli, folder),
    // An argument would reach the model in quotes.
    stdin: turn.text,
  };
}

export async function interactive(turn: Omit<ResumedTurn, "text">, cli: Cli): Promise<Invocation> {
  return {
    args: [...cli.dialect.tui, turn.dir, `--session=${turn.session.id}`, ...memberFlags(turn)],
    env: await memberEnv(turn, cli, new ContextFolder(cli.host, turn.session.id)),
  };
}

const ACCESS_FLAGS = { read: [`--agent=${READER_AGENT}`], edit: [], full: ["--auto"] };

function memberFlags(turn: Omit<Turn, "text">): string[] {
  return [...turn.model ? [`--model=${turn.model}`] : [], ...ACCESS_FLAGS[turn.access]];
}

async function memberEnv(
  turn: Omit<Turn, "text">,
  cli: Cli,
  folder: ContextFolder,
): Promise<Invocation["env"]> {
  return {
    // What an opencode that started lmctl left in the environment.
    OPENCODE: undefined,
    OPENCODE_PID: undefined,
    OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS: String(SHELL_TIMEOUT_MS),
    ...await configEnv(turn, cli, folder.write("role.md", turn.systemPrompt)),
  };
}
