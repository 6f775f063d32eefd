/** Fifty members at work at once, each from a process of its own, on one store. */
import assert from "node:assert/strict";
import { runningTurns } from "../team/base/store/turns.ts";
import type { Row } from "./support/measure.ts";
import { numbered, Rig } from "./support/rig.ts";

const MEMBERS = numbered(50);
const MORE_TURNS = 4;

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam(MEMBERS);
  using store = rig.openStore();
  const held = await Promise.all(MEMBERS.map((alias) => rig.hold(alias)));
  assert.equal(new Set(runningTurns(store).map(({ pid }) => pid)).size, MEMBERS.length);

  let failed = 0;
  await Promise.all(MEMBERS.map(async (alias, i) => {
    await held[i].release();
    for (let turn = 0; turn < MORE_TURNS; turn++) {
      const { code, stdout, stderr } = await rig.run(["chat", alias, "hello"]);
      // A turn that can't be recorded still succeeds, with a warning.
      if (code === 0 && stdout === "re: hello\n" && stderr === "") continue;
      console.error(`${alias}: ${stdout}${stderr}`);
      failed++;
    }
  }));
  assert.deepEqual(runningTurns(store), []);
  const baseline = MEMBERS.length * (1 + MORE_TURNS);
  const goal = { baseline, against: "turns", unit: "", target: 0 };
  return [{ name: "50 members at once, errors", value: failed, ...goal }];
}
