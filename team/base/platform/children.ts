/**
 * Nothing that lmctl starts may outlive it, and a killed process can end nothing. So with its first
 * child it starts a watcher, and tells that what there is to end. After an orderly end it ends nothing.
 */
import { settlesWithin } from "../../time.ts";
import { Watcher, type WatcherCommands } from "./watcher.ts";

/** The variable that marks all that one lmctl has started, with all that those have started. */
export const STARTER_VARIABLE = "LMCTL_STARTED_BY";

/** The variable that has that mark and a tool's number. The tool's daemons have it too. */
const TOOL_VARIABLE = "LMCTL_TOOL";

/** What would be left if this process died now. The watcher's command gets it as JSON. */
export interface Leftovers {
  /** The value of `STARTER_VARIABLE`. */
  mark: string;
  /** The children that still run. Tools are known only by this, as are those that clear their mark. */
  children: { pid: number; startedAt: number }[];
  /** How many tools it had started. Any later one started too shortly before its death to be told of. */
  tools: number;
  /** The sandbox's placeholders. */
  places: string[];
  /** The files that each tell how to undo a merge, for as long as that is under way. */
  merges: string[];
}

type ChildOptions = Deno.CommandOptions & { env: Record<string, string> };

/** A frozen watcher reads nothing, and must not hold up the work. */
const TELLING_MS = 2000;

const mark = crypto.randomUUID();
const children = new Set<Leftovers["children"][number]>();
const places = new Set<readonly string[]>();
const merges = new Set<string>();
let tools = 0;
let commands: WatcherCommands | undefined;
let watcher: Watcher | undefined;
let telling: Promise<void> | undefined;

/** Says how to start the watcher, which this folder is too low to know. */
export function watchChildrenWith(given: WatcherCommands): void {
  commands = given;
}

/** Starts a program that ends with this process, as does all that it starts. It gets only `env`. */
export function startChild(program: string, options: ChildOptions): Deno.ChildProcess {
  return start(program, options, "child");
}

/**
 * Starts a tool of the user's, such as git or ssh. It ends with this process, but a daemon that it
 * has left doesn't: the user's other work may rely on a gpg-agent or a shared ssh connection.
 */
export function startTool(program: string, options: ChildOptions): Deno.ChildProcess {
  return start(program, options, "tool");
}

/** Whether a process's variables, with spaces around each, show that a dead lmctl must end it. */
export function hasMarkOf({ mark, tools }: Leftovers, variables: string): boolean {
  const number = parseInt(variables.split(` ${TOOL_VARIABLE}=${mark}.`)[1]);
  return number > tools || variables.includes(` ${STARTER_VARIABLE}=${mark} `);
}

function start(program: string, options: ChildOptions, kind: "child" | "tool"): Deno.ChildProcess {
  // The watcher comes first, so that it doesn't count this tool among those that it has been told of.
  watcher ??= startWatcher();
  const env = kind === "tool"
    ? { ...options.env, [TOOL_VARIABLE]: `${mark}.${++tools}` }
    : { ...options.env, [STARTER_VARIABLE]: mark };
  const child = new Deno.Command(program, { ...options, env, clearEnv: true }).spawn();
  const entry = { pid: child.pid, startedAt: Date.now() };
  children.add(entry);
  child.status.finally(() => children.delete(entry));
  tellWatcher();
  return child;
}

/** Whether it is sure that a child left no process with a `NAME=value`. It is quicker than `ps`. */
export async function hasLeftNothing(childPid: number, variable: string): Promise<boolean> {
  return Deno.build.os === "linux" && await watcher?.findsNoneWith(variable, childPid) === true;
}

/** Has placeholders removed if this process dies before the result is disposed of. */
export function clearIfKilled(paths: readonly string[]): Disposable {
  const entry = [...paths];
  places.add(entry);
  if (paths.length > 0) {
    watcher ??= startWatcher();
    tellWatcher();
  }
  return { [Symbol.dispose]: () => void places.delete(entry) };
}

/** Has the merge that a file tells of undone, if this process dies before the result is disposed of. */
export function undoIfKilled(file: string): Disposable {
  merges.add(file);
  tellWatcher();
  return { [Symbol.dispose]: () => void merges.delete(file) };
}

/** Waits until the watcher has the pid of each child so far. Till then it knows only their mark. */
export async function watcherIsTold(): Promise<void> {
  if (telling) await settlesWithin(telling, TELLING_MS);
}

/** Ends aren't told: a pid counts only with its start time, and a place only once nobody holds it. */
function tellWatcher(): void {
  telling = watcher?.tell(leftoversNow());
}

function leftoversNow(): string {
  const held = [...new Set([...places].flat())];
  const leftovers: Leftovers = {
    mark,
    children: [...children],
    tools,
    places: held,
    merges: [...merges],
  };
  return JSON.stringify(leftovers);
}

function startWatcher(): typeof watcher {
  if (!commands) return undefined;
  try {
    const started = new Watcher(commands, leftoversNow());
    addEventListener("unload", () => {
      // What is left now, such as a browser that was opened from a terminal, is meant to stay.
      if (children.size === 0) started.dismiss();
    });
    return started;
  } catch {
    // The work goes on without one. The next command that finds a dead turn ends its processes.
    commands = undefined;
    return undefined;
  }
}
