/** However work is started, a cap is passed by one turn at most. LMCTL_TEST_SEED gives other costs. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { Dice } from "../faults/dice.ts";
import { Repository } from "../support/repository.ts";

const SEED = Number(Deno.env.get("LMCTL_TEST_SEED") ?? 1);
const WIDTH = 6;
/** What a turn costs, with the call that it makes, in cents. */
const [CHEAPEST, DEAREST] = [60, 120];

const numbered = <T>(length: number, make: (i: number) => T) =>
  Array.from({ length }, (_, i) => make(i));

async function project(lines: string[]) {
  const box = await Repository.with(
    lines.map((line) => `_MEMBER_ provider=priced ${line}\n`).join(""),
    {},
  );
  await box.ok(["plugin", "add", join(import.meta.dirname!, "priced_provider.ts"), "--yes"]);
  box.write(`${box.home}/ledger`, "");
  const spent = () =>
    box.read(`${box.home}/ledger`).split("\n").reduce((sum, usd) => sum + Number(usd), 0);
  return Object.assign(box, { spent });
}

/** Each starts the work of some messages at once, and gives the error output. */
const ROUTES = {
  async chats(box, texts: string[], cap?: number) {
    const env = cap ? { LMCTL_DAILY_BUDGET_USD: (box.spent() + cap).toFixed(2) } : {};
    const chats = texts.map((text, i) => box.run(["chat", `M${i}`, text], { env }));
    return (await Promise.all(chats)).map(({ stderr }) => stderr).join("");
  },
  async flows(box, texts: string[], cap?: number) {
    const agents = texts.map((_, i) => ({ id: `M${i}` }));
    const ops = texts.map((task, i) => ({ id: `op${i}`, agent: `M${i}`, task }));
    const plan = box.write(`${box.home}/plan.json`, JSON.stringify({ agents, ops }));
    const flags = ["--plan", plan, "--max-concurrent", `${WIDTH}`, ...budget(cap)];
    return (await box.run(["flow", "team.lmctl", ...flags])).stderr;
  },
  async tasks(box, texts: string[], cap?: number) {
    const name = crypto.randomUUID();
    const items = texts.map((text, i) => `- [ ] ${name} ${i} ${text}\n`);
    await box.ok(["task", "add", "--from", box.write(`${box.home}/${name}.md`, items.join(""))]);
    return (await box.run(["task", "run", "--parallel", `${WIDTH}`, ...budget(cap)])).stderr;
  },
};

const budget = (cap?: number) => cap ? ["--budget", `${cap}`] : [];

const KINDS = {
  "chats": { route: ROUTES.chats, calls: true },
  "flows": { route: ROUTES.flows, calls: true },
  "tasks": { route: ROUTES.tasks },
  "reviews": { route: ROUTES.tasks, keys: "reviewer=Judge" },
  "stand-ins": { route: ROUTES.flows, keys: "fallback=priced/spare", word: "limited" },
};

for (const [kind, { route, calls = false, keys = "", word = "" }] of Object.entries(KINDS)) {
  for (const model of ["", "model=priced-1"]) {
    for (const hasHistory of [false, true]) {
      const name = `${kind} with ${model || "no model="} and ${hasHistory ? "a" : "no"} history`;
      Deno.test(`a cap is passed by one turn at most: ${name} (seed ${SEED})`, async () => {
        const dice = new Dice(SEED, name);
        const cents = () => CHEAPEST + Math.floor(dice.upTo(DEAREST - CHEAPEST));
        const texts = (count: number) =>
          numbered(count, (i) => {
            const whole = cents();
            const call = calls && dice.chance(0.7) ? Math.floor(whole * 0.4) : 0;
            const costs = `cost=${(whole - call) / 100} review=${cents() / 100}`;
            return `${word} ${costs} ${call ? `call=H${i}/${call / 100}` : ""} .`;
          });
        const workers = route === ROUTES.tasks ? 1 : WIDTH;
        await using box = await project([
          ...numbered(workers, (i) => `alias=M${i} ${model} ${keys}`),
          ...numbered(calls ? WIDTH : 0, (i) => `alias=H${i} ${model} access=read`),
          `alias=Judge ${model} access=read`,
        ]);
        if (calls) {
          await box.ok(["seed"]);
          if (!model) box.edit("team.lmctl", / model=\S+/g, "");
        }
        if (hasHistory) await route(box, texts(3 + Math.floor(dice.upTo(3))));
        const before = box.spent();
        assert.equal(before > 0, hasHistory);

        const cap = (100 + Math.floor(dice.upTo(130))) / 100;
        const said = await route(box, texts(WIDTH), cap);
        const spent = box.spent() - before;
        assert.ok(spent >= cap - 1e-9, `only $${spent} of $${cap} was used:\n${said}`);
        assert.ok(spent <= cap + DEAREST / 100, `$${spent} was spent under a cap of $${cap}`);
        assert.equal((await box.json(["cost"])).totalUsd.toFixed(2), box.spent().toFixed(2));

        const sums = [...said.matchAll(/is reached: \$([\d.]+) spent/g)].map(([, usd]) => usd);
        assert.notEqual(sums.length, 0, said);
        if (route === ROUTES.chats) {
          // Each chat is refused by itself, with the day's sum as of that moment.
          for (const sum of sums) {
            assert.ok(+sum >= before + cap - 0.005 && +sum <= box.spent() + 0.005);
          }
          const env = { LMCTL_DAILY_BUDGET_USD: "1" };
          const { message } = await box.json(["chat", "M0", "hi"], { env });
          assert.ok(message.includes(`$${box.spent().toFixed(2)} spent`), message);
        } else assert.deepEqual([...new Set(sums)], [spent.toFixed(2)], said);
      });
    }
  }
}

Deno.test("a run with no history widens as it learns, and a cheap first turn doesn't mislead it", async () => {
  await using box = await project(numbered(WIDTH, (i) => `alias=M${i} session=local`));
  await ROUTES.flows(box, ["cost=0.01 ."]);
  await ROUTES.flows(box, numbered(WIDTH, () => "cost=1 ."), 1.5);
  assert.equal(box.spent().toFixed(2), "2.01");
  await ROUTES.flows(box, numbered(WIDTH, () => `cost=1 with=${WIDTH} .`), 100);
  assert.equal(box.spent().toFixed(2), "8.01");
});

Deno.test("after six $1 tasks with no model=, sixteen more stop at a $2 cap", async () => {
  await using box = await Repository.with("_MEMBER_ alias=Coder provider=mock\n");
  const add = (name: string, count: number, first = "") => {
    const items = numbered(count, (i) => `- [ ] ${name}${i}\n  ${first}\n  !spend 1\n`);
    return box.ok(["task", "add", "--from", box.write(`${box.home}/${name}.md`, items.join(""))]);
  };
  await add("a", 6);
  await box.run(["task", "run"]);
  await add("b", 16, "!sleep 2");
  const said = await box.fails(["task", "run", "--parallel", "8", "--budget", "2"]);
  assert.equal((await box.json(["cost"])).totalUsd, 8);
  assert.match(said, /--budget of \$2\.00 is reached: \$2\.00 spent/);
});
