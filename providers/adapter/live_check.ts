import { delimiter, join } from "node:path";
import type { Host } from "../contract.ts";
import { readJsonFile } from "./json_file.ts";
import type { LiveProgram } from "./live_program.ts";

/**
 * Tells, without starting it, whether the program on `PATH` is worth asking for a live session. The
 * CLI itself is. A script in its place may read its input to the end, or take every start for a
 * turn, so it is asked only once a turn has shown the real CLI behind it.
 */
export class LiveCheck {
  readonly #host: Host;
  readonly #program?: { identity: string; isWrapper: boolean };

  constructor(host: Host, cli: { command: string; package: string }) {
    this.#host = host;
    const path = findOnPath(cli.command, host);
    if (!path) return;
    const { size, mtime } = Deno.statSync(path);
    const script = size < MAX_SCRIPT ? Deno.readTextFileSync(path) : "";
    // A package manager's launcher is inside the package, or names it.
    const isWrapper = script.startsWith("#!") && !`${path} ${script}`.includes(cli.package);
    this.#program = { identity: `${path} ${size} ${mtime?.getTime()}`, isWrapper };
  }

  get isWorthTrying(): boolean {
    return this.#known() ?? this.#program?.isWrapper === false;
  }

  /** Call it when a one-shot turn has shown that the real CLI ran. */
  noteRealCli(): void {
    if (this.#program?.isWrapper && this.#known() === undefined) this.#remember(true);
  }

  /** Saves later turns the start of a program that can't hold a session. */
  noteTooOld(): void {
    this.#remember(false);
  }

  /** Waits for a program's first answer. A wrapper that holds back its input gets stopped. */
  async firstAnswer<T>(program: LiveProgram, answer: Promise<T>): Promise<T> {
    if (!this.#program?.isWrapper) return await answer;
    const timer = setTimeout(() => {
      this.#remember(false);
      program.stop();
    }, WRAPPER_PATIENCE_MS);
    return await answer.finally(() => clearTimeout(timer));
  }

  #known(): boolean | undefined {
    const note = readJsonFile(join(this.#host.stateDir(), NOTE), this.#host);
    if (note.string("identity") !== this.#program?.identity) return undefined;
    // The CLI behind a launcher can be updated while the launcher stays the same.
    const isFresh = Date.now() - (note.number("at") ?? 0) < REFUSAL_LASTS_MS;
    return note.boolean("live") || isFresh ? note.boolean("live") : undefined;
  }

  #remember(live: boolean): void {
    const note = JSON.stringify({ identity: this.#program?.identity, live, at: Date.now() });
    try {
      Deno.writeTextFileSync(join(this.#host.stateDir(), NOTE), note);
    } catch {
      // The note only saves time, so a full disk needn't fail the turn.
    }
  }
}

const NOTE = "live.json";
const MAX_SCRIPT = 64 * 1024;
const WRAPPER_PATIENCE_MS = 20_000;
const REFUSAL_LASTS_MS = 3_600_000;

function findOnPath(command: string, host: Host): string | undefined {
  for (const folder of host.env.PATH?.split(delimiter) ?? []) {
    try {
      const path = Deno.realPathSync(join(folder, command));
      const { isFile, mode } = Deno.statSync(path);
      if (isFile && (mode ?? 1) & 0o111) return path;
    } catch {
      // It isn't in this folder.
    }
  }
}
