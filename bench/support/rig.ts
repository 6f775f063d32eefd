import assert from "node:assert/strict";
import { join } from "node:path";
import { Store } from "../../team/base/store/store.ts";
import { Sandbox } from "../../tests/support/sandbox.ts";
import { Stopwatch } from "./stopwatch.ts";

export const STAND_IN: string = join(import.meta.dirname ?? "", "claude.sh");

/** A turn that stands still until it is let go. */
export interface Held {
  /** Its `LMCTL_TURN`. */
  address: string;
  /** Lets it go on, and resolves once its chat has succeeded. */
  release(): Promise<void>;
}

/** A sandbox whose `claude` is a shell script that costs next to nothing. */
export class Rig extends Sandbox {
  readonly watch: Stopwatch = new Stopwatch(this);

  constructor() {
    super();
    this.link("claude", STAND_IN);
  }

  static async withTeam(aliases: string[] = ["Lead", "Coder", "Reviewer"]): Promise<Rig> {
    const rig = new Rig();
    await rig.seed("team.lmctl", teamOf(aliases));
    return rig;
  }

  /** Times one `lmctl chat`. */
  chat(alias = "Lead"): Promise<number> {
    return this.watch.lmctl(["chat", `team.lmctl:${alias}`, "hello"], /^re: hello\n$/);
  }

  /** Times the stand-in by itself. */
  standIn(): Promise<number> {
    return this.watch.time([STAND_IN, "--resume", "any"], /"type":"result"/);
  }

  /** Starts a chat, and resolves once its provider is running. */
  async hold(alias: string): Promise<Held> {
    const gate = join(this.root, alias);
    const pipes = [`${gate}.reached`, `${gate}.open`];
    if (!this.exists(pipes[0])) await new Deno.Command("mkfifo", { args: pipes }).output();
    const chat = this.ok(["chat", `team.lmctl:${alias}`, `%hold ${gate}`]);
    const address = await Promise.race([Deno.readTextFile(pipes[0]), chat]);
    const release = async (): Promise<void> => {
      await Deno.writeTextFile(pipes[1], "\n");
      assert.match(await chat, /^re: %hold/);
    };
    return { address: address.trim(), release };
  }

  openStore(): Store {
    Deno.env.set("LMCTL_HOME", this.lmctlHome);
    return new Store();
  }
}

export function teamOf(aliases: string[]): string {
  return aliases.map((alias) => `_MEMBER_ alias=${alias} provider=claude\n`).join("");
}

/** `M1`, `M2` and so on. */
export function numbered(count: number): string[] {
  return Array.from({ length: count }, (_, i) => `M${i + 1}`);
}
