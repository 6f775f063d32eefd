import assert from "node:assert/strict";
import { LmctlError } from "../../team/error.ts";
import { Slots } from "../../team/gate/runner/slots.ts";
import { until } from "../support/sandbox.ts";

const PLACE = { checkout: "/", folder: "" };
const JOB = { commit: "c", signal: new AbortController().signal };
const trouble = (where: string) => new LmctlError("no_runner", `${where} is down`);

function machine(where: string, slots: number) {
  const made = {
    where,
    slots,
    isDown: false,
    opened: 0,
    closed: 0,
    open() {
      if (made.isDown) return Promise.reject(trouble(where));
      const slot = {
        name: `${where}${++made.opened}`,
        commit: "",
        isOpen: true,
        readiness: (_, commit) => Number(commit === slot.commit),
        close: () => Promise.resolve(void made.closed++),
      };
      return Promise.resolve(slot);
    },
  };
  return made;
}

/** Starts a job that runs until the test ends it. */
function start(slots, job = {}) {
  const given = { ...JOB, ...job };
  const started = { on: [], end: undefined, fail: undefined, done: undefined };
  started.done = slots.use(PLACE, given, (slot) => {
    slot.commit = given.commit;
    started.on.push(slot.name);
    return new Promise((end, fail) => Object.assign(started, { end, fail }));
  });
  return started;
}

const running = (...jobs) => until("they run", () => jobs.every(({ on }) => on.length > 0));

Deno.test("jobs are spread over machines, wait their turn, and go where their commit is", async () => {
  const [a, b] = [machine("a", 2), machine("b", 2)];
  const slots = new Slots([a, b]);
  const stop = new AbortController();
  const jobs = [..."1234"].map((commit) => start(slots, { commit }));
  const [left, next, last] = [start(slots, { signal: stop.signal }), start(slots), start(slots)];
  await running(...jobs);
  assert.deepEqual(jobs.map(({ on }) => on[0]).sort(), ["a1", "a2", "b1", "b2"]);
  stop.abort();
  await assert.rejects(left.done);
  jobs[0].end();
  await running(next);
  assert.deepEqual([left.on, next.on, last.on], [[], jobs[0].on, []]);
  next.end();
  await running(last);
  for (const job of [...jobs, last]) await (job.end(), job.done);
  assert.equal(
    await slots.use(PLACE, { ...JOB, commit: "3" }, async ({ name }) => await name),
    jobs[2].on[0],
  );
  await slots[Symbol.asyncDispose]();
  assert.deepEqual([a.closed, b.closed], [2, 2]);
});

Deno.test("trouble moves a job to another machine, and the first is tried again later", async () => {
  const [a, b, warnings] = [machine("a", 1), machine("b", 1), []];
  await using slots = new Slots([a, b], (text) => warnings.push(text));
  const moved = start(slots);
  await running(moved);
  moved.fail(trouble("a"));
  await until("it has moved", () => moved.on.length === 2);
  const later = start(slots);
  await running(later);
  assert.deepEqual([moved.on, later.on, a.closed], [["a1", "b1"], ["a2"], 1]);
  assert.match(warnings.join(), /^a is down; [^;]*$/);
  moved.end();
  later.fail(new Error("the work's own"));
  await assert.rejects(later.done, /own/);
  assert.equal(a.closed, 1);
});

Deno.test("a job doesn't wait for a slot that never opens while another is free", async () => {
  const cluster = machine("pod", 2);
  const { open } = cluster;
  cluster.open = (signal) =>
    cluster.opened === 0 ? open() : new Promise((_, reject) => signal.onabort = reject);
  await using slots = new Slots([cluster]);
  const names = [1, 2, 3].map(() => slots.use(PLACE, JOB, async ({ name }) => await name));
  assert.deepEqual(await Promise.all(names), ["pod1", "pod1", "pod1"]);
});

Deno.test("with no slot left, a job fails with every machine's cause", async () => {
  const machines = ["a", "b"].map((name) => Object.assign(machine(name, 4), { isDown: true }));
  await using slots = new Slots(machines);
  await assert.rejects(start(slots).done, { kind: "no_runner", message: /a is down\nb is down/ });
});

Deno.test("a job goes only to a machine that can serve its place", async () => {
  const far = { ...machine("far", 1), refusal: () => trouble("far") };
  await using both = new Slots([far, machine("near", 1)]);
  assert.equal(await both.use(PLACE, JOB, async ({ name }) => await name), "near1");
  await assert.rejects(start(new Slots([far])).done, /far is down/);
});
