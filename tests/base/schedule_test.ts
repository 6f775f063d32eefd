import assert from "node:assert/strict";
import { type Job, runJobs, type Slot } from "../../team/backlog/schedule/run_jobs.ts";
import { parseDeadline, sleep } from "../../team/time.ts";

/** A backlog whose jobs end when the test says so. */
function backlog(jobs: Job[], parallel: number) {
  const outcomes = new Map<string, "done" | "lost">();
  const running = new Map<string, { end(outcome: "done" | "lost"): void; slot: Slot }>();
  const skipped: string[] = [];
  const finished = runJobs({
    parallel,
    pending: () => jobs.filter(({ id }) => !outcomes.has(id)),
    outcomeOf: (id) => outcomes.get(id),
    run: ({ id }, slot) =>
      new Promise((resolve) => {
        const end = (outcome) => (outcomes.set(id, outcome), running.delete(id), resolve());
        running.set(id, { end, slot });
      }),
    skip: ({ id }, cause) => void (outcomes.set(id, "lost"), skipped.push(`${id} needs ${cause}`)),
  }, new AbortController().signal);
  const now = async () => (await sleep(0), [...running.keys()]);
  return { running, skipped, finished, now };
}

const job = (id: string, after: string[] = [], needs?: string) => ({ id, after, needs });

Deno.test("a job starts once those before it are done, its agent is free and there is a slot", async () => {
  const run = backlog(
    [job("a", [], "x"), job("b", [], "x"), job("c", ["a"]), job("d"), job("e")],
    2,
  );
  assert.deepEqual(await run.now(), ["a", "d"]);
  run.running.get("a")!.end("done");
  assert.deepEqual(await run.now(), ["d", "b"]);
  run.running.get("d")!.end("done");
  assert.deepEqual(await run.now(), ["b", "c"]);
});

Deno.test("a lost job takes all that come after it along, in whatever order they are listed", async () => {
  const run = backlog([job("c", ["b"]), job("b", ["a"]), job("a")], 4);
  await run.now();
  run.running.get("a")!.end("lost");
  await run.finished;
  assert.deepEqual(run.skipped, ["b needs a", "c needs b"]);
});

Deno.test("a job that waits holds no slot, and gets the next one back ahead of new jobs", async () => {
  const run = backlog([job("a"), job("b"), job("c")], 1);
  await run.now();
  const { slot } = run.running.get("a")!;
  slot.release();
  assert.deepEqual(await run.now(), ["a", "b"]);
  let back = false;
  slot.retake(new AbortController().signal).then(() => back = true);
  await run.now();
  assert.ok(!back);
  run.running.get("b")!.end("done");
  assert.deepEqual(await run.now(), ["a"]);
  assert.ok(back);
});

Deno.test("--until takes a time of day or a duration, and no bare number", () => {
  const now = new Date(2030, 0, 1, 22, 0).getTime();
  const at = (day: number, hour: number, minute = 0) =>
    new Date(2030, 0, day, hour, minute).getTime();
  const read = ["07:00", "7am", "11:30 PM", "12am", "8h", "7", "25:00", "13pm"].map((t) =>
    parseDeadline(t, now)
  );
  assert.deepEqual(read, [
    at(2, 7),
    at(2, 7),
    at(1, 23, 30),
    at(2, 0),
    at(2, 6),
    undefined,
    undefined,
    undefined,
  ]);
});
