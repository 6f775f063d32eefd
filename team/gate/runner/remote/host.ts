/** The machine or container at the other end of a connection, and how a command runs there. */
import { isAbsolute, join, relative } from "node:path";
import { LmctlError } from "../../../error.ts";
import { childEnv, isWithin, realPath } from "../../../base/platform/mod.ts";
import {
  commandOutput,
  evaluationOf,
  MARK_VARIABLE,
  type ShellOptions,
  type ShellResult,
  TIMED_OUT,
} from "../../../programs/process/mod.ts";
import {
  fixFor,
  furnishHome,
  hasNetwork,
  homeVariables,
  hostSurvey,
  type HostView,
  hostView,
  installLine,
  installVariables,
  type Policy,
} from "../../../programs/sandbox/mod.ts";
import { settlesWithin, sleep } from "../../../time.ts";
import type { Connection } from "./connection.ts";
import { quote, quoteAll } from "./session.ts";
import { type Transport, trouble } from "./transport.ts";

export type RemoteCommand =
  & Pick<ShellOptions, "signal" | "log" | "secrets" | "printed">
  & { policy: Policy; timeoutMs: number; env?: Record<string, string> };

type Folders = Pick<Policy, "writable" | "readable">;
type Facts = Record<"root" | "home" | "bash" | "git" | "bwrap" | "room" | "release", string>;

const FACTS = `printf '%s\\n' "$root" "$HOME" "$(command -v bash)" "$(command -v git)"
printf '%s\\n' "$(command -v bwrap)" "$(room)"; grep -s '^ID' /etc/os-release || :`;
const NO_ROOM = /No space left on device|\bENOSPC|quota exceeded/i;
/** A command that filled the disk may have removed its files before it ended. */
const LITTLE_ROOM_KB = 512 * 1024;
/** The usual images point these at folders of their own, which are read-only in a slot. */
const IMAGE_CACHES = [
  "CARGO_HOME",
  "GOPATH",
  "GOMODCACHE",
  "GOCACHE",
  "DENO_DIR",
  "BUNDLE_APP_CONFIG",
];
/** bubblewrap takes 9,000 arguments at most. */
const PATHS_AT_ONCE = 2000;
const KILLED = "137";
const LAST_OUTPUT_MS = 3000;
const STOP_AGAIN_MS = 200;
const STOP_LIMIT_MS = 30_000;

export class Host {
  readonly connection: Connection;
  readonly where: string;
  readonly facts: Facts;
  readonly confinement: Transport["confinement"];
  readonly #name: string;
  #view?: HostView;

  private constructor(transport: Transport, slot: [string, Connection], facts: Facts) {
    [this.#name, this.connection] = slot;
    this.where = transport.where;
    this.confinement = transport.confinement;
    this.facts = facts;
  }

  /** Makes sure that it has what a slot needs, and that its sandbox confines. */
  static async meet(transport: Transport, name: string, connection: Connection): Promise<Host> {
    const [root, home, bash, git, bwrap, room, ...ids] = (await connection.ask(FACTS)).split("\n");
    if (room === "0") throw trouble(transport.where, "its disk is full");
    const facts = { root, home, bash, git, bwrap, room, release: ids.join("\n") };
    const host = new Host(transport, [name, connection], facts);
    if (transport.confinement === "container") return host;
    host.#view = hostView(await connection.ask(hostSurvey()), root);
    if (transport.confinement === "sandbox") await host.#proveSandbox();
    return host;
  }

  /** A path of the user's machine, as it is there. */
  pathOf(path: string): string {
    const given = Deno.env.get("HOME");
    const home = given && [given, realPath(given)].find((folder) => isWithin(path, folder));
    return home ? join(this.facts.home, relative(home, path)) : path;
  }

  /** A command that runs a script of lmctl's among a job's files, whose links could lead anywhere. */
  confined(script: string, folders: Folders, args: readonly string[] = []): string {
    const command = [...this.#sandbox(folders, false), "/bin/sh", "-c", `set -e; ${script}`, "sh"];
    return `(${this.#withholding(false)}; exec ${quoteAll([...command, ...args])} 4>&-)`;
  }

  /** The same for any number of paths, which the script gets some at a time. */
  confinedForEach(script: string, folders: Folders, paths: readonly string[]): string {
    return Array.from(
      { length: Math.ceil(paths.length / PATHS_AT_ONCE) },
      (_, n) =>
        this.confined(script, folders, paths.slice(n * PATHS_AT_ONCE, (n + 1) * PATHS_AT_ONCE)),
    ).join("\n");
  }

  /** Runs a command to its end, and then ends every process that it started. */
  async run(command: string, options: RemoteCommand): Promise<ShellResult> {
    const { signal, timeoutMs } = options;
    signal.throwIfAborted();
    using output = await commandOutput(childEnv(), options);
    const decoder = new TextDecoder();
    let [code, roomKb] = ["unknown", Infinity];
    const running: Promise<void> = this.connection.request(this.#stepOf(command, options), {
      printed: (bytes) => output.add(decoder.decode(bytes, { stream: true })),
      said: ([, exit, room = Infinity]) => {
        [code, roomKb] = [exit, Number(room)];
        // A process that escaped may hold the output open for good.
        settlesWithin(running, LAST_OUTPUT_MS).then((isOver) => isOver || this.connection.cut());
      },
    }, Infinity);
    const over = new AbortController();
    const limit = sleep(timeoutMs, AbortSignal.any([signal, over.signal])).catch(() => {});
    const isStopped = await Promise.race([running.then(() => false), limit.then(() => true)])
      .finally(() => over.abort());
    if (isStopped) await this.#stop(running);
    signal.throwIfAborted();
    output.add(decoder.decode(), true);
    if (code !== "0" && (roomKb === 0 || (roomKb < LITTLE_ROOM_KB && NO_ROOM.test(output.end)))) {
      throw trouble(this.where, "its disk is full");
    }
    // Any other code was the command's own, and only the news of it was late.
    const timedOut = isStopped && (code === KILLED || code === "unknown");
    if (!timedOut && code === "unknown") {
      throw trouble(this.where, `the command gave no exit code. ${output.end.slice(-300)}`);
    }
    return { exitCode: timedOut ? TIMED_OUT : Number(code), output: output.end, timedOut };
  }

  /** It asks more than once, since the command may not have started yet. */
  async #stop(running: Promise<void>): Promise<void> {
    for (
      let waited = 0, pause = STOP_AGAIN_MS;
      waited < STOP_LIMIT_MS;
      waited += pause, pause *= 2
    ) {
      this.connection.stop();
      if (await settlesWithin(running, pause)) return await running;
    }
    this.connection.lose(trouble(this.where, "a command there can't be ended"));
    await running;
  }

  /** Values are set by the shell itself, so that no program there has one among its arguments. */
  #stepOf(command: string, { policy, env }: RemoteCommand): string {
    const evaluation = evaluationOf(command, { bash: this.facts.bash || undefined });
    const home = furnishHome({ ...policy, expose: [] });
    const own = childEnv();
    const exposed = policy.expose.flatMap((item) =>
      item.kind === "variable" && item.name in own ? [[item.name, own[item.name]]] : []
    );
    const variables: Record<string, string> = {
      ...this.#view?.toolchainVariables,
      ...this.confinement === "none" && { TMPDIR: `${this.facts.root}/tmp` },
      ...policy.installs && installVariables(policy.installs).set,
      ...homeVariables(policy),
      ...Object.fromEntries(exposed),
      ...{
        ...env,
        ...home.texts,
        ...evaluation.env,
        HOME: policy.home,
        [MARK_VARIABLE]: this.#name,
      },
    };
    const inHome = [...policy.readable, ...policy.writable]
      .filter((path) => !isWithin(path, this.facts.root) && isAbsolute(this.facts.home))
      .filter((path) => isWithin(path, this.facts.home))
      .map((path) => [path, join(policy.home, relative(this.facts.home, path))])
      .map(([path, link]) =>
        `[ -e ${quote(link)} ] || { mkdir -p ${quote(join(link, ".."))}; ln -sfn ${
          quoteAll([path, link])
        }; }`
      );
    const inside = [...home.lines, ...inHome, `cd ${quote(policy.dir)} || exit`, evaluation.script];
    const sandbox = this.#sandbox(policy, hasNetwork(policy));
    // bubblewrap exits with 1 if it can't start the command, and then writes no code to this file.
    const status = sandbox.length > 0 ? '--json-status-fd 5 5>"$own/status"' : "";
    return `launch() {
      ${this.#withholding(hasNetwork(policy))}
      export ${Object.entries(variables).map(([name, text]) => `${name}=${quote(text)}`).join(" ")}
      exec "$setsid" /bin/sh -c 'echo $$ >"$0"; exec "$@"' "$own/pid" \\
        ${quoteAll(sandbox)} ${status} /bin/sh -c ${quote(inside.join("\n"))}
    }
    rm -f "$own/status"; step ${this.confinement}`;
  }

  #sandbox({ writable, readable }: Folders, network: boolean): string[] {
    if (this.confinement !== "sandbox" || !this.#view) return [];
    return [
      ...[this.facts.bwrap, ...this.#view.options, ...network ? ["--share-net"] : []],
      ...readable.flatMap((path) => ["--ro-bind", path, path]),
      ...writable.flatMap((path) => ["--bind", path, path]),
      ...["--remount-ro", "/", "--chdir", "/"],
    ];
  }

  #withholding(network: boolean): string {
    const byKind = { sandbox: this.#view?.withheld(network), container: IMAGE_CACHES, none: [] };
    const names = byKind[this.confinement];
    // bash has variables that can't be unset.
    return `for name in ${names?.join(" ") ?? ""}; do command unset $name 2>/dev/null || :; done`;
  }

  /** Only the files count, since a program that confines nothing can say anything. */
  async #proveSandbox(): Promise<void> {
    const { root, bwrap, release } = this.facts;
    const refusal = (found: string, fix: string): LmctlError =>
      new LmctlError("no_sandbox", trouble(this.where, found).message, {
        hint: `on that host, ${fix}; or, to run agents' code unconfined there, ` +
          "give the runner `sandbox = false`",
      });
    if (!bwrap) throw refusal("bubblewrap isn't installed", installLine("bubblewrap", { release }));
    const probe = 'set +e; cd "$1/tmp"; echo >ran; echo >"$1/written"; ' +
      'read -r word <"$1/hidden" && echo >read; exit 0';
    const [found, ...said] = (await this.connection.ask(`cd "$root"; echo word >hidden
      said=$( ${
      this.confined(probe, { writable: [`${root}/tmp`], readable: [] }, [root])
    } 2>&1) || :
      if [ -e written ] || [ -e tmp/read ]; then echo left; elif [ -e tmp/ran ]; then echo ran
      else printf 'failed\\n%s' "$said"; fi
      rm -f hidden written tmp/ran tmp/read`)).split("\n");
    if (found === "ran") return;
    const failure = found === "left"
      ? "let a command out of its folder"
      : `ran no command: ${said[0]}`;
    throw refusal(`${bwrap} ${failure}`, fixFor(bwrap, failure, { release }));
  }
}
