/**
 * The watcher is a shell that waits on a pipe, which the kernel closes however lmctl ends. It then runs
 * a command that ends what is left. Until then it looks at processes for lmctl, which Deno may not.
 */
import { readLines } from "../../lines.ts";
import { settlesWithin } from "../../time.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import { shellWord } from "../../words.ts";
import { signalChild } from "./processes.ts";
import { childEnv } from "./programs.ts";

/** The command lines that start a shell, and that clean up. */
export interface WatcherCommands {
  shell(): readonly string[];
  cleanUp: readonly string[];
}

/** A watcher may have been killed or frozen. */
const LOOK_MS = 200;

/** A process whose pid is among this many of the newest may be in the middle of its start. */
const YOUNG_PIDS = 64;

/**
 * A line is the JSON for the clean-up, or a variable to look for. The reply to that has the newest pid,
 * all processes, those that have the variable, and the newest pid again. The shell looks for a variable
 * of its own too, which shows that the look worked. It must outlive a reply that nobody reads.
 */
const scriptFor = ({ cleanUp }: WatcherCommands, leftovers: string): string =>
  `last=${shellWord(leftovers)}
trap : PIPE
newest() { read -r load </proc/loadavg; echo "pid \${load##* }"; }
while read -r line; do case $line in
  "{"*) last=$line ;;
  *) newest; set -- /proc/[0-9]*/environ; echo "$*"
    LC_ALL=C PATH=/usr/bin:/bin grep -lszxF -e "$line" -e "WATCHER_ID=$WATCHER_ID" "$@"
    newest; echo ;;
esac; done
exec ${cleanUp.map(shellWord).join(" ")} "$last" >/dev/null`;

export class Watcher {
  readonly #shell: Deno.ChildProcess;
  readonly #input: WritableStreamDefaultWriter<Uint8Array>;
  /** Who waits for a reply's lines, in the order of their asking. */
  readonly #asking: ((reply: string[]) => void)[] = [];
  #reading?: Promise<unknown>;
  #isGone = false;

  constructor(commands: WatcherCommands, leftovers: string) {
    const [launcher, ...args] = commands.shell();
    this.#shell = new Deno.Command(launcher, {
      // With the script in its arguments, `pkill -f lmctl` would end the watcher too.
      args: [...args, "-c", 'eval "$WATCHER"'],
      cwd: "/",
      clearEnv: true,
      env: childEnv({
        WATCHER: scriptFor(commands, leftovers),
        WATCHER_ID: crypto.randomUUID(),
        DENO_NO_UPDATE_CHECK: "1",
        [TURN_VARIABLE]: undefined,
      }),
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
      // Out of the process group, which may be killed as a whole.
      detached: true,
    }).spawn();
    this.#shell.unref();
    this.#input = this.#shell.stdin.getWriter();
  }

  /** Gives it a line. One that has been killed can't be told, and the work goes on without it. */
  async tell(line: string): Promise<void> {
    await this.#input.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  }

  /**
   * Whether it is sure that a child which has exited left no process with a `NAME=value`. A process hides
   * from a look while it forks or starts a program, as a script in the background does just then. So it
   * isn't sure if anything but `grep` started during the look, or if anything started shortly before.
   */
  async findsNoneWith(variable: string, childPid: number): Promise<boolean> {
    if (this.#isGone) return false;
    this.#reading ??= this.#readReplies().catch(() => {}).finally(() => this.#isGone = true);
    const reply = new Promise<string[]>((resolve) => this.#asking.push(resolve));
    this.tell(variable);
    const lines = await settlesWithin(reply, LOOK_MS) ? await reply : [];
    if (lines.length !== 4) return false;
    const [[before], all, [found], [after]] = lines.map((line) =>
      line.match(/\d+/g)?.map(Number) ?? []
    );
    const oldest = Math.max(before - YOUNG_PIDS, childPid <= before ? childPid : 0);
    return found === this.#shell.pid && after === before + 1 &&
      !all.some((pid) => pid > oldest && pid <= before);
  }

  /** Ends it, so that it cleans nothing up. */
  dismiss(): void {
    signalChild(this.#shell, "SIGKILL");
  }

  async #readReplies(): Promise<void> {
    const reply: string[] = [];
    for await (const lines of readLines(this.#shell.stdout.getReader())) {
      for (const line of lines) {
        if (line) reply.push(line);
        else this.#asking.shift()?.(reply.splice(0));
      }
    }
  }
}
