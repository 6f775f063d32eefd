import { join } from "node:path";
import { Sandbox, until } from "../../support/sandbox.ts";

/** `ember` is live but takes no steering, and `ash` runs the same CLI once a turn. */
const plugin = (name: string) => `
function open({ session, access }, host) {
  const args = [JSON.stringify({ session: session?.id, access })];
  const program = host.spawn({ args, keepStdinOpen: true });
  let turn;
  const emit = (event) => {
    turn?.enqueue(event);
    if (event.type !== "result" && event.type !== "failure") return;
    turn?.close();
    turn = undefined;
  };
  const live = {
    usable: true,
    interrupt: () => program.write("{}\\n"),
    turn: ({ text }) => new ReadableStream({
      start(events) {
        turn = events;
        program.write(JSON.stringify({ text }) + "\\n");
      },
      cancel: () => void (turn = undefined),
    }),
  };
  (async () => {
    for await (const line of program) if (line.value) emit(line.value);
    live.usable = false;
    emit(host.exitFailure(await program.finish()));
  })();
  return live;
}
const once = (turn, host) => open(turn, host).turn(turn);
export default {
  apiVersion: 1, name: "${name}", command: "ember", access: ["read", "edit", "full"], usage: true,
  launch: once, resume: once, observeModel: () => undefined,
  live: ${name === "ember" ? "{ open }" : "undefined"},
};
`;

export class EmberBox extends Sandbox {
  /** A seeded team, given each member's alias and provider. */
  static async withTeam(members: Record<string, string>) {
    const box = new EmberBox();
    const cli = join(import.meta.dirname!, "ember_cli.ts");
    box.program("ember", [Deno.execPath(), "run", "-qA", "--no-config", cli]);
    for (const name of new Set(Object.values(members))) {
      await box.ok(["plugin", "add", box.write(`../${name}.ts`, plugin(name)), "--yes"]);
    }
    const lines = Object.entries(members).map(([a, p]) => `_MEMBER_ alias=${a} provider=${p}\n`);
    await box.seed("team.lmctl", lines.join(""));
    return box;
  }

  get log() {
    // What follows the last line end is still being written.
    return this.read(join(this.home, "ember.log")).split("\n").slice(0, -1)
      .map((line) => JSON.parse(line));
  }

  /** What the CLI logged for the message that ends with a text, once it has it. */
  got(text: string) {
    return until(`the CLI has "${text}"`, () => this.log.find((e) => e.text?.endsWith(text)));
  }

  /** Lets every `hold` go on, or makes the next ones wait again. */
  gate(open: boolean) {
    const path = join(this.home, "go");
    if (open) this.write(path, "");
    else Deno.removeSync(path);
  }
}

/** An `lmctl mcp`, which supervises every turn that it is asked for. */
export function supervisor(box: Sandbox, env: Record<string, string> = {}) {
  const running = box.start(["mcp"], { keepStdin: true, env });
  let calls = 0;
  const call = async (name: string, args: object) => {
    const id = ++calls;
    const params = { name, arguments: args };
    running.send(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`);
    const { result } = await until(
      `${name} returns`,
      () =>
        running.stdout.split("\n").slice(0, -1).map((line) => JSON.parse(line))
          .find((message) => message.id === id),
    );
    return result.content.map(({ text }) => text).join("\n");
  };
  return { running, call, chat: (member: string, text: string) => call("chat", { member, text }) };
}

/** The one request that is open, once there is one whose text matches. */
export function openAsk(box: Sandbox, text: string) {
  return until(
    `"${text}" is asked`,
    async () => (await box.json(["asks"])).asks.find((ask) => ask.text.includes(text)),
  );
}

/** The last line of a `--json` command that was started earlier. */
export async function lastJson({ done }) {
  return JSON.parse((await done).stdout.trimEnd().split("\n").at(-1));
}
