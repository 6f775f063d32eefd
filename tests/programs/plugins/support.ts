import { join } from "node:path";
import { ROOT, type Sandbox } from "../../support/sandbox.ts";

/** The TypeScript examples of a page in docs/reference/. */
export function examplesIn(page: string) {
  const text = Deno.readTextFileSync(join(ROOT, "docs", "reference", page));
  return [...text.matchAll(/^```ts\n(.*?)^```/gms)].map(([, code]) => code);
}

/** Puts the CLI of the guide's first example on the PATH. */
export function installAcme(box: Sandbox) {
  const cli = join(ROOT, "tests", "programs", "plugins", "acme_cli.ts");
  box.program("acme", [Deno.execPath(), "run", "-qA", "--no-config", cli]);
}

/** The source of an in-process plugin that passes every check, with some members replaced. */
export function plugin(name: string, overrides = "") {
  return `const told = (host, id) => host.stateDir() + "/" + id;
async function* run(turn, host, id) {
  yield { type: "session", id };
  Deno.writeTextFileSync(told(host, id), turn.text, { append: true });
  yield { type: "result", text: Deno.readTextFileSync(told(host, id)) };
}
const base = {
  apiVersion: 1,
  name: "${name}",
  launch: (turn, host) => run(turn, host, crypto.randomUUID()),
  async *resume(turn, host) {
    if (await Deno.stat(told(host, turn.session.id)).catch(() => false)) {
      yield* run(turn, host, turn.session.id);
    } else yield { type: "failure", kind: "session_not_found", message: "gone" };
  },
  observeModel: () => undefined,
};
export default { ...base, ${overrides} };
`;
}

/** Commits a folder of the sandbox, and gives its `file://` URL. */
export async function publish(box: Sandbox, folder: string) {
  for (const args of [["init"], ["add", "."], ["commit", "-m", "Publish"]]) {
    await box.git(args, { cwd: folder });
  }
  return `file://${box.path(folder)}`;
}
