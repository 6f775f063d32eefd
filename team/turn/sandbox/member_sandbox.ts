import { join } from "node:path";
import { isCoveredBy } from "../../../providers/adapter/permit.ts";
import type { TurnSandbox } from "../../../providers/contract.ts";
import { LmctlError, onDisk } from "../../error.ts";
import { TURN_VARIABLE } from "../../variables.ts";
import { shellWord } from "../../words.ts";
import { forgeLoginAsIn } from "../../base/settings/mod.ts";
import { findBash } from "../../programs/launcher/mod.ts";
import type { ShellResult } from "../../programs/process/mod.ts";
import type { SessionProcess } from "../../programs/runtime/mod.ts";
import {
  clearPlaces,
  gitIdentity,
  holdPlaces,
  look,
  type Policy,
  refusalOf,
  safeGitVariables,
  sandboxEnv,
  visiblePaths,
} from "../../programs/sandbox/mod.ts";
import { hasLocalRemote, repositoryAround, trimmedText } from "./git_paths.ts";
import { memberPolicy } from "./member_policy.ts";
import type { Workplace } from "./workplace.ts";

export interface CommandOptions {
  signal: AbortSignal;
  /** Gets the output as it comes. */
  printed?: (text: string) => void;
  /** Whether a person has approved the command, which then leaves the sandbox. */
  approved?: boolean;
  timeoutMs?: number;
  /** Where a confined command starts, if not in the member's folder. */
  cwd?: string;
  /** Whether it starts where the last such command ended, as in a shell that stays open. */
  keepsFolder?: boolean;
}

type Lists = Omit<TurnSandbox, "shell" | "secretFiles">;

/** codex makes these in each writable folder that lacks them, and at times leaves one behind. */
const MOUNTED_BY_CODEX = [".git", ".agents", ".aws", ".codex"];

/** Other commands, such as a project's tests, may need git as it usually is. */
const RUNS_GIT = /\b(git|gh)\s/;

/** The sandbox of a member's turn. Each of its commands comes here, to be confined or let out. */
export class MemberSandbox {
  /** The command lines that a person has approved, each for one run. */
  readonly approved: string[] = [];
  /** Those that a person has added to `unconfined=` since the turn began. */
  readonly approvedForGood: string[] = [];
  readonly #place: Workplace;
  readonly #process: SessionProcess;

  constructor(place: Workplace, process: SessionProcess) {
    this.#place = place;
    this.#process = process;
  }

  get workspace(): Workplace["workspace"] {
    return this.#place.workspace;
  }

  /** It is worked out afresh for each command, as the repository changes during a turn. */
  policy(): Policy {
    const policy = memberPolicy(this.#place);
    const { calls, temp, lmctl } = this.#process.sandboxPaths;
    return {
      ...policy,
      writable: [...policy.writable, calls],
      readable: [...policy.readable, ...lmctl],
      // A reader may share its folder with a member whose commands would trust that home.
      home: this.#place.grant.access === "edit" ? policy.home : temp,
    };
  }

  /** What the provider is given. The lists take a look through the system, so they wait until used. */
  forProvider(): TurnSandbox {
    let whole: Lists | undefined;
    const get = (): Lists => whole ??= this.#describe();
    return {
      shell: this.#process.sandboxPaths.shell,
      secretFiles: this.#place.secretFiles,
      get readable(): readonly string[] {
        return get().readable;
      },
      get hidden(): readonly string[] {
        return get().hidden;
      },
      get writable(): readonly string[] {
        return get().writable;
      },
      get readOnly(): readonly string[] {
        return get().readOnly;
      },
      get env(): TurnSandbox["env"] {
        return get().env;
      },
      get envNames(): readonly string[] {
        return get().envNames;
      },
      get network(): boolean {
        return get().network;
      },
    };
  }

  /** Readies the folder for a CLI that confines commands itself, until the result is disposed of. */
  holdForProvider(): Disposable {
    const policy = this.policy();
    const refusal = refusalOf({ ...policy, expose: [] });
    if (refusal) throw refusal;
    const { home } = policy;
    onDisk(`create ${home}`, () => Deno.mkdirSync(home, { recursive: true, mode: 0o700 }));
    return holdPlaces(this.#mountPoints());
  }

  /** Takes away what a killed lmctl left in the folder. */
  clear(): void {
    clearPlaces(this.#mountPoints());
  }

  /** Whether the grant gives a line more than the sandbox: the network, or a way out. */
  isNamed(line: string): boolean {
    const { access, allow, unconfined = [] } = this.#place.grant;
    return access === "edit" && isCoveredBy([...allow, ...unconfined], line);
  }

  /** Runs a command line to its end. It throws `no_sandbox` rather than run one unconfined. */
  async run(line: string, options: CommandOptions): Promise<ShellResult> {
    // Many turns run no command, and are spared the loading of these.
    const { runShellCommand } = await import("../../programs/process/mod.ts");
    const { sandboxState } = await import("../../programs/sandbox/mod.ts");
    const { access, dir, unconfined = [] } = this.#place.grant;
    const { host: { env }, identity, routes, sandboxPaths } = this.#process;
    const mark = `${identity.mark}.${crypto.randomUUID()}`;
    const { signal, printed, timeoutMs } = options;
    const shell = { dir, mark, signal, printed, timeoutMs, lenient: true };
    const outside = (): Promise<ShellResult> =>
      runShellCommand(inBash(line), {
        ...shell,
        policy: "unconfined",
        env: {
          ...!options.approved && forgeLoginAsIn(env),
          ...RUNS_GIT.test(line) && safeGitVariables(options.approved ? {} : this.#pushLimits()),
          PATH: env.PATH,
          [TURN_VARIABLE]: env[TURN_VARIABLE],
        },
      });
    const isLetOut = access === "edit" && isCoveredBy(unconfined, line);
    if (options.approved || isLetOut) {
      this.#refuseOtherFolder(options);
      return await outside();
    }
    const found = await sandboxState();
    if (found.state === "broken") {
      if (isCoveredBy(routes.teamCommands, line)) return await outside();
      throw found.error;
    }
    const policy = { ...this.policy(), network: this.isNamed(line) };
    using _held = holdPlaces(policy.readOnly);
    const last = shellWord(this.#lastFolderFile);
    const start = [
      ...options.cwd ? [`cd ${shellWord(options.cwd)} || exit`] : [],
      ...options.keepsFolder ? [`{ IFS= read -r last <${last} && cd "$last"; } 2>/dev/null`] : [],
    ];
    const keep = options.keepsFolder ? `trap ${shellWord(`pwd >${last}`)} EXIT; ` : "";
    return await runShellCommand([...start, inBash(keep + line)].join("\n"), {
      ...shell,
      policy,
      env: { PATH: env.PATH, [TURN_VARIABLE]: sandboxPaths.calls },
    });
  }

  /** Whether a person has approved a line that the CLI asked about. It counts for one run. */
  useApproval(line: string): boolean {
    const at = this.approved.indexOf(line);
    if (at >= 0) this.approved.splice(at, 1);
    return at >= 0;
  }

  /** A push to a folder runs that one's hooks, or whatever `--receive-pack` names. */
  #pushLimits(): Record<string, string> {
    const repository = repositoryAround(this.#place.workspace?.path ?? this.#place.grant.dir);
    return repository && hasLocalRemote(repository) ? {} : { "protocol.file.allow": "never" };
  }

  #mountPoints(): string[] {
    const { readOnly, writable } = memberPolicy(this.#place);
    const ofCodex = writable.filter((folder) => look(folder)?.isDirectory)
      .flatMap((folder) => MOUNTED_BY_CODEX.map((name) => join(folder, name)));
    return [...new Set([...readOnly, ...ofCodex])];
  }

  get #lastFolderFile(): string {
    return join(this.#process.sandboxPaths.calls, "folder");
  }

  /** A repository below the member's folder could have any config, which `git push` would obey. */
  #refuseOtherFolder({ cwd, keepsFolder }: CommandOptions): void {
    const { dir } = this.#place.grant;
    const meant = keepsFolder ? trimmedText(this.#lastFolderFile) : cwd;
    if (!meant || meant === dir) return;
    throw new LmctlError("access_denied", `A command outside the sandbox runs only in ${dir}`, {
      hint: "change back to that folder first",
    });
  }

  #describe(): Lists {
    const { calls, temp } = this.#process.sandboxPaths;
    const given = this.policy();
    const gitName = this.#process.host.scratchFile("gitconfig", gitIdentity(given.checkout ?? "/"));
    const policy = {
      ...given,
      writable: [...given.writable, temp],
      readable: [...given.readable, gitName],
    };
    const { readable, hidden, writable } = visiblePaths(policy);
    const { set, passed } = sandboxEnv(policy);
    const { PATH } = this.#process.host.env;
    const env = { ...set, PATH, TMPDIR: temp, GIT_CONFIG_SYSTEM: gitName, [TURN_VARIABLE]: calls };
    return {
      ...{ readable, hidden, writable, readOnly: policy.readOnly, env },
      envNames: passed.filter((name) => !(name in env)),
      network: policy.expose.some(({ kind }) => kind === "network"),
    };
  }
}

/** Models write their commands for bash. */
function inBash(line: string): string {
  return `exec ${shellWord(findBash() ?? "/bin/sh")} -c ${shellWord(line)}`;
}
