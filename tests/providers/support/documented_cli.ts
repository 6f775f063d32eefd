/** Runs a team on a program that stands in for a CLI that can't be installed for the tests. */
import { join } from "node:path";
import { Sandbox } from "../../support/sandbox.ts";

/** 2 MB, with what a shell, a flag parser or a careless encoding would change. */
export const BIG_TEXT = `--version\n/clear @file\n${
  'a "long" line: é $x \\ ✓\n'.repeat(80_000)
}end`;

export class DocumentedCli extends Sandbox {
  /** Writes `team.lmctl` with a Lead on the stand-in and a mock Mate. It doesn't seed. */
  constructor(name: string, pairs = "") {
    super();
    const program = join(import.meta.dirname!, `${name}_program.ts`);
    this.program(name, [Deno.execPath(), "run", "-qA", "--no-config", program]);
    const lead = `_MEMBER_ alias=Lead provider=${name} ${pairs}`.trim();
    this.write("team.lmctl", `${lead}\n_MEMBER_ alias=Mate provider=mock\n`);
  }

  static async withSession(name: string, pairs = ""): Promise<DocumentedCli> {
    const box = new DocumentedCli(name, pairs);
    await box.ok(["seed", "team.lmctl"]);
    return box;
  }

  /** Gives the last line of `chat --json`. */
  chat(text: string) {
    return this.json(["chat", "Lead", "--prompt-file", "-"], { stdin: text });
  }

  /** What the stand-in's model was given in the latest turn. */
  received() {
    return JSON.parse(this.read(join(this.home, "received.json")));
  }

  /** Makes the stand-in act as if its login had been revoked. */
  signOut() {
    this.write(join(this.home, "signed-out"), "");
  }
}
