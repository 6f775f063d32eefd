/** lmctl's own time in a turn: a whole `lmctl chat`, less the time of the provider by itself. */
import { join } from "node:path";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const BARE_TURN = join(import.meta.dirname ?? "", "support", "bare_turn.js");

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  // Its V8 flags aren't the install's, so in one cache each would replace what the other compiled.
  const ownCache = ["/usr/bin/env", `DENO_DIR=${join(rig.root, "bare")}`];
  const bareTurn = [...ownCache, Deno.execPath(), ...denoArguments(BARE_TURN)];
  await using confined = await Rig.withTeam();
  delete confined.env.LMCTL_SANDBOX;
  // In a repository, the sandbox asks git for the files that may hold secrets.
  await confined.git(["init", "-q"]);
  const { empty, chat, byDefault, bare, provider } = await medians(61, async () => ({
    empty: await rig.watch.empty(),
    chat: await rig.chat(),
    byDefault: await confined.chat(),
    bare: await rig.watch.time(bareTurn, /"type":"result"/),
    provider: await rig.standIn(),
  }));
  const base = { baseline: empty, against: "empty script" };
  return [
    { name: "chat, own time", value: chat - provider, ...base, target: 3 },
    { name: "chat with the sandbox on, own time", value: byDefault - provider, ...base, target: 3 },
    { name: "bare turn without lmctl, own time", value: bare - provider, ...base },
  ];
}
