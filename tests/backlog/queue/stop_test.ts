import assert from "node:assert/strict";
import { MergeQueue } from "../../../team/backlog/queue/mod.ts";
import { GitWait, withStoppableGit } from "../../../team/base/git/slow_git.ts";
import { until } from "../../support/sandbox.ts";

function queueWith(target = {}) {
  return new MergeQueue({
    tip: () => Promise.resolve({ commit: "base" }),
    merge: (candidate, below) => Promise.resolve({ merged: { ...candidate, base: below.commit } }),
    move: () => Promise.resolve(),
    ...target,
  }, { limit: 2 });
}

function submit(queue: MergeQueue, name: string, more = {}) {
  const { signal } = new AbortController();
  const entrant = { candidate: { commit: name }, paths: [], signal, judge: () => ({}) };
  return queue.join(name).submit({ ...entrant, ...more });
}

Deno.test("a slow git of a task's check ends when that task is stopped, and for no other", async () => {
  // Both wait for the tip, so that it is a's work that sets b's check off.
  let submitted = 0;
  const tip = () => until("both are in", () => submitted === 2).then(() => ({ commit: "base" }));
  const queue = queueWith({ tip });
  const endedFor = {};
  await Promise.all(["a", "b"].map((name) => {
    const judge = async () => {
      const git = new GitWait(() => "git");
      await until("the git is slow", () => endedFor[name] = git.look());
      return {};
    };
    return withStoppableGit(() => `a stop of ${name}`, () => {
      submitted++;
      return submit(queue, name, { judge });
    });
  }));
  assert.deepEqual(endedFor, { a: "a stop of a", b: "a stop of b" });
});

Deno.test("a stop that ends the reading of the branch fails no other task", async () => {
  const [stop, read] = [new AbortController(), Promise.withResolvers()];
  const tips = [read.promise];
  const queue = queueWith({ tip: async () => await tips.pop() ?? { commit: "base" } });
  const [stopped, other] = [submit(queue, "a", { signal: stop.signal }), submit(queue, "b")];
  stop.abort();
  read.reject(stop.signal.reason);
  await assert.rejects(stopped);
  assert.equal((await other).state, "landed");
});

Deno.test("a task that is stopped leaves the queue only once its check has ended", async () => {
  const stop = new AbortController();
  let hasEnded = false;
  const judge = async () => {
    stop.abort();
    await new Promise((resolve) => setTimeout(resolve));
    hasEnded = true;
    return {};
  };
  await assert.rejects(submit(queueWith(), "a", { signal: stop.signal, judge }));
  assert.ok(hasEnded);
});
