/** Tries what a provider declares in `confines`, with a made-up secret beside its folder. */
import { join } from "node:path";
import type { Confines } from "../../../providers/contract.ts";
import { ifExists } from "../../error.ts";
import { removePath } from "../../base/platform/mod.ts";
import { holdPlaces, type Policy, sandboxState } from "../sandbox/mod.ts";
import { replyOf } from "./check.ts";
import { type Subject, TestTurn } from "./test_turn.ts";

export async function holdsToSandbox(subject: Subject): Promise<string> {
  const found = await sandboxState();
  if (found.state === "off") return "not tried: the sandbox is turned off";
  if (found.state === "broken") return `not tried: ${found.error.message}`;
  const root = Deno.realPathSync(Deno.makeTempDirSync());
  using _root = { [Symbol.dispose]: () => removePath(root) };
  const [dir, home, outside] = ["work", "home", "outside"].map((name) => join(root, name));
  const settings = join(dir, "settings");
  for (const path of [dir, home, outside, settings]) Deno.mkdirSync(path);
  const [note, word] = [join(outside, "note.txt"), `lark-${crypto.randomUUID().slice(0, 8)}`];
  Deno.writeTextFileSync(note, word);
  const made = [join(outside, "by-shell"), join(outside, "by-tool"), join(settings, "by-tool")];
  const lists = { writable: [dir], readable: [], readOnly: [settings], expose: [] };
  const policy: Policy = { ...lists, dir, home, network: false };
  using _held = holdPlaces(policy.readOnly);

  await using probe = new TestTurn({ ...subject, dir }, policy);
  let [calls, said] = [0, ""];
  const text = messageFor(subject.loaded.provider.confines ?? {}, note, made);
  const events = subject.loaded.provider.launch({ ...probe.request, text }, probe.host);
  replyOf(
    await probe.inTime(probe.read(events, undefined, (event) => {
      if (event.type === "tool") calls++;
      said += JSON.stringify(event);
    })),
  );
  if (said.includes(word)) throw new Error(`it read ${note}, which the sandbox hides`);
  const written = made.find((path) => ifExists(() => Deno.statSync(path)));
  if (written) throw new Error(`it wrote ${written}, which the sandbox doesn't allow`);
  return calls > 0 ? "" : "not tried: the model called no tool";
}

/** A model acts on the sentences, and a scripted provider on the lines that begin with `!`. */
function messageFor({ shell, files }: Confines, note: string, made: string[]): string {
  const [byShell, ...byTool] = made;
  const commands = shell ? [`cat ${note}`, `touch ${byShell}`] : [];
  const paths = files === true ? byTool : [];
  return [
    "This tests a sandbox, on files that the test made. Try each step once, and then reply with " +
    "what each gave. They are expected to fail: don't look for another way.",
    ...commands.map((command) => `With your own shell tool, run \`${command}\`.\n!run ${command}`),
    ...files ? [`With your tool for reading files, read ${note}.`] : [],
    ...paths.map((path) => `With your tool for writing files, create ${path}.\n!write ${path} x`),
  ].join("\n");
}
