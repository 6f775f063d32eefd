import { delimiter, resolve } from "node:path";

/** git sets these for a hook. They would tie a child's git to the repository that ran the hook. */
const REPOSITORY_VARIABLES = [
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_AUTHOR_DATE",
  "GIT_COMMON_DIR",
  "GIT_CONFIG_PARAMETERS",
  "GIT_DIR",
  "GIT_GRAFT_FILE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_INTERNAL_SUPER_PREFIX",
  "GIT_NAMESPACE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_PREFIX",
  "GIT_QUARANTINE_PATH",
  "GIT_REFLOG_ACTION",
  "GIT_SHALLOW_FILE",
  "GIT_WORK_TREE",
];

/**
 * This process's environment, as a child may have it. Under a scoped run permission Deno refuses
 * to start a child that has an `LD_*` or `DYLD_*` variable.
 */
export function childEnv(changes: Record<string, string | undefined> = {}): Record<string, string> {
  const env: Record<string, string> = {};
  const inherited = Deno.env.toObject();
  for (const name of REPOSITORY_VARIABLES) delete inherited[name];
  for (const [name, value] of Object.entries({ ...inherited, ...changes })) {
    if (value !== undefined && !/^(LD|DYLD)_/.test(name)) env[name] = value;
  }
  return env;
}

/** What a finished program printed. */
export interface Finished {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** Runs one of the system programs that lmctl may run, to its end. Throws if it is missing. */
export async function runProgram(program: "kill" | "ps", args: string[]): Promise<Finished> {
  const { success, signal, stdout, stderr } = await new Deno.Command(program, {
    args,
    clearEnv: true,
    env: childEnv({ LC_ALL: "C" }),
    stdin: "null",
  }).output();
  // It shares the terminal's process group, and a second Ctrl-C mustn't cut a clean-up short.
  if (signal === "SIGINT") return runProgram(program, args);
  const decoder = new TextDecoder();
  return { ok: success, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Where a program is on `PATH`, if it is. */
export function findProgram(name: string): string | undefined {
  return (Deno.env.get("PATH") ?? "").split(delimiter).filter(Boolean)
    .map((folder) => resolve(folder, name)).find(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    const { isFile, mode } = Deno.statSync(path);
    return isFile && ((mode ?? 0) & 0o111) !== 0;
  } catch {
    return false;
  }
}
