/** What the sandbox adds to a check, and to a chat that runs no command. */
import assert from "node:assert/strict";
import { Repository } from "../tests/support/repository.ts";
import { medians, type Row } from "./support/measure.ts";
import { Stopwatch } from "./support/stopwatch.ts";

const TEAM = "_MEMBER_ alias=Coder provider=mock\n";
const MOST_ADDED_MS = 30;
/** A chat with this many rounds runs as many checks in one process. */
const ROUNDS = 11;

export default async function (): Promise<Row[]> {
  await using box = (await Repository.with(TEAM)).confine();
  // Finding the toolchains is part of the cost, so PATH has the system's programs, as a user's has.
  box.env.PATH += ":/usr/bin:/bin";
  const watch = new Stopwatch(box);
  await watch.lmctl(["seed", "team.lmctl"], /Seeded/);
  const chat = async (sandbox: boolean, checks: number): Promise<number> => {
    box.env.LMCTL_SANDBOX = String(sandbox);
    box.write("count", "");
    const check = `echo >>count; test "$(wc -l <count)" -ge ${checks}`;
    const flags = checks > 0 ? ["--check", check, "--rounds", String(checks)] : [];
    const message = checks > 0 ? `!write a.txt ${crypto.randomUUID()}` : "!say hello";
    const time = await watch.lmctl(["chat", "team.lmctl:Coder", message, ...flags], /./);
    assert.equal(box.read("count").length, checks);
    return time;
  };
  const times = await medians(11, async () => ({
    ...{ plainOn: await chat(true, 0), plainOff: await chat(false, 0) },
    ...{ oneOn: await chat(true, 1), oneOff: await chat(false, 1) },
    ...{ manyOn: await chat(true, ROUNDS), manyOff: await chat(false, ROUNDS) },
  }));
  const first = times.oneOn - times.oneOff;
  const each = (times.manyOn - times.manyOff - first) / (ROUNDS - 1);
  const limit = { baseline: MOST_ADDED_MS, against: "the most for a check" };
  return [
    { name: "sandbox, added to a check", value: each, ...limit, target: 1 },
    { name: "sandbox, added to a process's first, with the probe", value: first, ...limit },
    {
      name: "sandbox, a chat with no command",
      value: times.plainOn,
      baseline: times.plainOff,
      against: "sandbox = false",
      target: 1.05,
    },
  ];
}
