/** How soon the relay delivers to a member that comes free, and what it costs meanwhile. */
import assert from "node:assert/strict";
import { membersOfTeam } from "../team/base/store/members.ts";
import { pendingMessages } from "../team/base/store/messages.ts";
import type { Store } from "../team/base/store/store.ts";
import { recentTurns, runningTurns } from "../team/base/store/turns.ts";
import { sleep } from "../team/time.ts";
import { until } from "../tests/support/sandbox.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const IDLE_MS = 20_000;
/** Linux counts a process's time in hundredths of a second. */
const TICK_MS = 10;

export default async function (): Promise<Row[]> {
  await using rig = await Rig.withTeam();
  using store = rig.openStore();
  rig.env.LMCTL_MAILBOX_QUEUE_ENABLED = "true";
  const relay = rig.start(["serve", "start", "--port", "0"]);
  await until("the relay runs", () => relay.stderr.includes("the relay is running"));
  const { empty, delay } = await medians(21, async () => ({
    empty: await rig.watch.empty(),
    delay: await deliveryDelay(rig, store),
  }));

  const before = cpuMs(relay.pid);
  await sleep(IDLE_MS);
  const idle = cpuMs(relay.pid) - before;
  return [
    { name: "relay, delay", value: delay, baseline: empty, against: "empty script", target: 3 },
    { name: "relay, CPU when idle", value: idle, baseline: IDLE_MS, against: "wait", target: 0.01 },
  ];
}

/** From the end of the turn that held the member to the start of the next one's provider. */
async function deliveryDelay(rig: Rig, store: Store): Promise<number> {
  const coder = await rig.hold("Coder");
  assert.match(await rig.ok(["chat", "Lead", "%lmctl chat Coder hello"]), /enqueued/);
  // The member must come free at no particular point of the relay's polling.
  await sleep(Math.random() * 100);
  await coder.release();
  await until(
    "the mail and its reply are delivered",
    () => pendingMessages(store).length === 0 && runningTurns(store).length === 0,
  );
  const member = membersOfTeam(store, rig.path("team.lmctl")).find((m) => m.alias === "Coder");
  const [delivery, holder] = recentTurns(store, member?.id ?? 0, 2);
  assert.deepEqual([holder.kind, delivery.kind, delivery.state], ["chat", "mail", "ok"]);
  assert.ok(delivery.providerStartedAt && holder.endedAt);
  return delivery.providerStartedAt - holder.endedAt;
}

function cpuMs(pid: number): number {
  const [user, system] = Deno.readTextFileSync(`/proc/${pid}/stat`).split(" ").slice(13, 15);
  return (Number(user) + Number(system)) * TICK_MS;
}
