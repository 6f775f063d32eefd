import { join } from "node:path";
import { Sandbox, until } from "./sandbox.ts";

export const STAND_IN_TEAM = `_MEMBER_ alias=Lead provider=claude
_MEMBER_ alias=Coder provider=claude
_MEMBER_ alias=Mock provider=mock
`;

/** Puts `stand_in_program.ts` on a sandbox's PATH as `claude`, and steers it. */
export class StandIn {
  readonly #box: Sandbox;
  readonly #folder: string;

  constructor(box: Sandbox) {
    this.#box = box;
    this.#folder = join(box.home, "stand_in");
    Deno.mkdirSync(this.#folder);
    const program = join(import.meta.dirname!, "stand_in_program.ts");
    box.program("claude", [Deno.execPath(), "run", "-qA", "--no-config", program]);
  }

  /** A sandbox whose seeded `team.lmctl` runs on the stand-in. Its log starts after the seed. */
  static async seeded(teamfile = STAND_IN_TEAM, env: Record<string, string> = {}) {
    const box = new Sandbox();
    Object.assign(box.env, env);
    const cli = new StandIn(box);
    await box.seed("team.lmctl", teamfile);
    cli.#write("calls.jsonl", "");
    return Object.assign(box, { cli });
  }

  /** How it was started so far. */
  calls(): {
    pid: number;
    args: string[];
    cwd: string;
    env: Record<string, string>;
    prompt: string;
    session: string;
    system: string;
    overlaps: number[];
  }[] {
    const log = join(this.#folder, "calls.jsonl");
    const lines = this.#box.exists(log) ? this.#box.read(log).split("\n").slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line));
  }

  /** Lines that every run acts on before its prompt's. */
  script(...lines: string[]) {
    this.#write("script", lines.join("\n"));
  }

  /** Waits until a run stands at `%hold GATE`. */
  reached(gate: string) {
    return until(
      `a turn reaches ${gate}`,
      () => this.#box.exists(join(this.#folder, `${gate}.reached`)),
    );
  }

  /** Lets every run pass `%hold GATE`. */
  open(gate: string) {
    this.#write(`${gate}.open`, "");
  }

  /** Starts a chat that keeps a member busy until the gate is opened. */
  async occupy(member: string, gate = member) {
    const running = this.#box.start(["chat", member, `%hold ${gate}`]);
    await this.reached(gate);
    return running;
  }

  #write(name: string, text: string) {
    this.#box.write(join(this.#folder, name), text);
  }
}

/** The line that makes the stand-in run `lmctl …` in its shell. It replies with JSON of the result. */
export function byShell(...args: string[]) {
  return `%shell ${JSON.stringify(["lmctl", ...args])}`;
}

/** The line that makes the stand-in call MCP tools, all at once. It replies with JSON of the results. */
export function byMcp(...calls: [tool: string, args: object][]) {
  return `%mcp ${JSON.stringify(calls)}`;
}
