/** The teams that a round works on, and the record of all that was asked for and reported. */
import { join } from "node:path";
import { editTeamfile } from "../../team/members/teamfile/file.ts";
import type { Running } from "../support/running.ts";
import { Sandbox } from "../support/sandbox.ts";
import { openStore } from "../support/store.ts";
import { Disk, NO_ROOM } from "./disk.ts";
import { processesOf } from "./processes.ts";

export const NOTES = "Keep these notes: they must outlast every write to this file.\n";
export const TEAMFILES = ["a.lmctl", "b.lmctl"];
/** Those that are never refreshed, so their session ids can name a sender. */
export const SENDERS = ["a.lmctl:Lead", "a.lmctl:Coder", "b.lmctl:Planner"];
export const REFRESHED = ["a.lmctl:Tester", "a.lmctl:Reviewer", "b.lmctl:Writer"];
/** Twin's line is a copy of Coder's, so the two share one session. */
export const MEMBERS = [...SENDERS, ...REFRESHED, "b.lmctl:Twin"];
export const READERS = ["Lead", "Coder", "Reviewer"];
const WITH_STAND_IN = "claude fallback=mock";

/** One lmctl command that the round started. */
export interface Command {
  action: string;
  args: string[];
  /** What its message or flow is known by. */
  tag: string;
  process: Running;
  killed?: boolean;
}

export class World extends Sandbox {
  readonly commands: Command[] = [];
  /** Members that were added during the round. */
  readonly hired: string[] = [];
  /** Whether the storm may have stopped a process for now. */
  frozen = false;
  disk?: Disk;
  #reset = 0;
  readonly #standIn = join(this.home, "stand_in");

  /** Seeds the teams. `program` takes the place of the lmctl under test. */
  static async open(program?: string) {
    const world = new World();
    if (program) world.program("lmctl", [program]);
    world.env.LMCTL_MAILBOX_QUEUE_ENABLED = "true";
    for (const name of ["rm", "date"]) world.link(name);
    for (const name of ["sessions", "held", "calls"]) {
      Deno.mkdirSync(join(world.#standIn, name), { recursive: true });
    }
    const script = Deno.readTextFileSync(join(import.meta.dirname!, "claude.sh"));
    world.writeScript(join(world.bin, "claude"), script);
    const lines = (providers: Record<string, string>) =>
      Object.entries(providers).map(([alias, name]) => `_MEMBER_ alias=${alias} provider=${name}\n`)
        .join("") + NOTES;
    await world.seed(
      "a.lmctl",
      lines({ Lead: WITH_STAND_IN, Coder: "claude", Tester: WITH_STAND_IN, Reviewer: "mock" }),
    );
    const twin = `_MEMBER_ alias=Twin provider=claude sessionid=${world.session(SENDERS[1])}\n`;
    await world.seed("b.lmctl", lines({ Planner: "mock", Writer: "claude" }) + twin);
    await world.ok(["team", "create", "flows", "-m", "Lead"]);
    world.disk = Disk.under(world);
    return world;
  }

  override async [Symbol.asyncDispose]() {
    this.disk?.[Symbol.dispose]();
    await super[Symbol.asyncDispose]();
  }

  /** Makes claude turn every message down with a usage limit, for about that long. */
  limitFor(seconds: number) {
    this.#reset = Math.ceil(Date.now() / 1000) + seconds;
    this.write(join(this.#standIn, "reset"), `${this.#reset}\n`);
  }

  isLimited() {
    return Date.now() < this.#reset * 1000;
  }

  session(address: string) {
    const [file, alias] = address.split(":");
    return this.sessionOf(alias, file);
  }

  /** Adds a line with no session. It takes lmctl's own lock, or it could undo a write itself. */
  hire(address: string, provider: string) {
    // A frozen lmctl may hold that lock, and waiting would block the thread that is to wake it.
    if (this.frozen) return;
    const [file, alias] = address.split(":");
    const line = `_MEMBER_ alias=${alias} provider=${provider}\n`;
    try {
      editTeamfile(this.path(file), ({ text }) => text + line);
      this.hired.push(address);
    } catch (thrown) {
      if (!NO_ROOM.test(String(thrown))) throw thrown;
    }
  }

  /** The stand-in's log lines of one kind, each as its pid and the words after the kind. */
  logged(kind: "start" | "overlap" | "heard" | "answered") {
    return this.read(join(this.#standIn, "log")).split("\n").slice(0, -1)
      .map((line) => line.split(" ")).filter((words) => words[1] === kind)
      .map(([pid, , ...words]) => ({ pid: Number(pid), words }));
  }

  /** Each JSON line that some commands printed. A `call` is a chat that the stand-in made. */
  reports(...actions: string[]) {
    const folder = join(this.#standIn, "calls");
    const calls = actions.includes("call") ? [...Deno.readDirSync(folder)] : [];
    const outputs = [
      ...this.commands.filter(({ action }) => actions.includes(action))
        .map((command) => ({ ...command, text: command.process.stdout })),
      ...calls.map(({ name }) => ({ tag: name, text: this.read(join(folder, name)) })),
    ];
    return outputs.flatMap((source) =>
      source.text.split("\n").slice(0, -1).map((line) => ({ ...source, json: JSON.parse(line) }))
    );
  }

  query(sql: string, ...parameters) {
    using db = openStore(this);
    return db.prepare(sql).all(...parameters);
  }

  /** Whether no turn runs or waits, and no detached lmctl is about to start one. */
  async calm() {
    if ((await this.processes()).some(({ detached }) => detached)) return false;
    const { turns, waits } = await this.json(["status"]);
    return turns.length + waits.length === 0;
  }

  processes(among?: number[]) {
    return processesOf(this, among);
  }
}
