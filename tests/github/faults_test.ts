/**
 * Kills `publish` and a run that follows at random moments, while GitHub fails, hangs and limits, and
 * people comment and push. `FAULT_SEED` repeats the choices of a failure, though not its timing.
 */
import assert from "node:assert/strict";
import { Dice } from "../faults/dice.ts";
import { until } from "../support/sandbox.ts";
import { teamWith } from "../support/scripted_project.ts";
import { GitHubProject } from "./support/project.ts";

const SEED = Deno.env.get("FAULT_SEED") ?? "1";
const KILLS = Number(Deno.env.get("FAULT_KILLS") ?? 16);
const TROUBLES = ["fail", "hang", "lose", "stall", "limit", "secondary", "expired"] as const;
const IDS = ["a", "b", "c"];

/** Each round writes the wishes in its prompt into the task's file. */
const granting = (id: string) =>
  `cat "$HOME"/scripts/${id}/turn-*.prompt | grep -o 'wish-[0-9]*' >${id}.txt; echo Granted.`;

Deno.test(`there is no second pull request or reply, lost comment or lost commit (seed ${SEED})`, async () => {
  await using project = await GitHubProject.with({ team: teamWith("rounds=20") });
  const { box, hub } = project;
  const dice = new Dice(SEED);
  box.env.LMCTL_REMOTE_TIMEOUT_SECONDS = "2";
  await project.land(Object.fromEntries(IDS.map((id) => [id, {
    turns: [`echo new >${id}.txt`, ...Array(3 * KILLS).fill(granting(id))],
    after: id === "b" ? ["a"] : [],
  }])));
  const wishes: { id: string; word: string }[] = [];
  const pushes: { id: string; commit: string; path: string }[] = [];
  const act = () => {
    const id = dice.pick(IDS);
    const pull = project.pullOf(id);
    if (!pull) return;
    if (dice.chance(0.6)) {
      wishes.push({ id, word: `wish-${wishes.length}` });
      return void hub.commentOnLine(pull, "maintainer", `${id}.txt:1`, wishes.at(-1)!.word);
    }
    const path = `person-${pushes.length}.txt`;
    const commit = hub.repo.push(pull.branch, { [path]: "A person wrote this.\n" });
    if (commit) pushes.push({ id, commit, path });
  };

  for (let kills = 0; kills < KILLS; kills++) {
    act();
    const run = kills < 4 || dice.chance(0.2) ? box.start(["task", "publish"]) : project.follow();
    const due = Promise.withResolvers<void>();
    let [requests, timer] = [3 + dice.upTo(18), 0];
    hub.trouble = ({ what }) => {
      const isChange = what.startsWith("mutation") || what === "git-receive-pack";
      if (isChange && dice.chance(0.2)) act();
      // The worst moment is when a change has been made, and lmctl hasn't heard so.
      if (isChange && dice.chance(0.35)) return due.resolve(), "stall";
      if (--requests < 0) timer ||= setTimeout(due.resolve, dice.upTo(1500));
      return dice.chance(isChange ? 0.3 : 0.07) ? dice.pick(TROUBLES) : undefined;
    };
    await Promise.race([due.promise, run.done]);
    clearTimeout(timer);
    assert.doesNotMatch((await run.end("SIGKILL")).stderr, /bug of its own/);
  }

  hub.trouble = undefined;
  box.env.LMCTL_REMOTE_TIMEOUT_SECONDS = "6";
  await project.run().catch(() => {});
  await until(
    "nothing is left to do",
    async () => !/ gets another round| pushed/.test(await project.run()),
  );
  assert.ok(wishes.length > 0 && pushes.length > 0, "people had their say");
  assert.equal(hub.pulls.length, IDS.length);
  assert.deepEqual(await box.states(), { a: "landed", b: "landed", c: "landed" });
  for (const id of IDS) {
    const pull = project.pullOf(id);
    const replies = hub.replies(pull);
    for (const { comments: [wish, ...inThread] } of pull.threads) {
      assert.match(hub.repo.read(pull.branch, `${id}.txt`)!, new RegExp(`^${wish.body}$`, "m"));
      const answers = [...inThread, ...replies.filter(({ body }) => body.includes(`#${wish.id})`))];
      assert.equal(answers.length, 1, `${wish.body} has one answer`);
    }
    assert.equal(new Set(replies.map(({ body }) => body.split("\n")[0])).size, replies.length);
  }
  for (const { id, commit, path } of pushes) {
    const { branch } = project.pullOf(id);
    assert.ok(hub.repo.contains(branch, commit) && hub.repo.read(branch, path), `${path} is kept`);
  }
});
