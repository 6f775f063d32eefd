/** A team after a night's run, with a task of each fate. Its agents follow a script. */
import { Repository } from "../support/repository.ts";
import { openStore } from "../support/store.ts";

export const BRANCH = "lmctl/payments/landed";
const HOUR = 3_600_000;

const TEAM = `_MEMBER_ alias=Lead provider=nightly model=large-1 access=read
_MEMBER_ alias=Coder provider=nightly model=large-1 check="sh test.sh" reviewer=Reviewer rounds=1
_MEMBER_ alias=Junior provider=nightly model=small-1 check="sh test.sh" rounds=1
_MEMBER_ alias=Reviewer provider=nightly model=large-1 access=read
`;

/** It fails once on the new page of docs, and waits on revised work for as long as `hold` exists. */
const CHECK = `for test in tests/*.sh; do sh "$test" || exit 1; echo "ok $test"; done
if [ -e docs/refunds.md ] && [ ! -e "$HOME/flaked" ]; then
  touch "$HOME/flaked"; echo "not ok webhooks: the port is in use"; exit 1
fi
if grep -q jitter src/charge.ts; then
  echo "running the slow suite"
  while [ -e "$HOME/hold" ]; do sleep 0.1; done
fi
`;

const CHARGE = `import { gateway } from "./gateway.ts";
import type { Order, Receipt } from "./types.ts";

export async function charge(order: Order): Promise<Receipt> {
  const response = await gateway.post("/charges", order);
  return response.receipt;
}
`;
const RETRYING = CHARGE.replace("import type", 'import { retry } from "./retry.ts";\nimport type')
  .replace(
    'await gateway.post("/charges", order);',
    `await retry(() => gateway.post("/charges", order), {
    when: ({ status }) => status === 429 || status >= 500,
    delayMs: (attempt) => 200 * 2 ** attempt,
  });`,
  );
const limitTest = (n: number) =>
  `grep -q "= ${n};" src/limits.ts || { echo "not ok limits: expected ${n} cards"; exit 1; }\n`;

const FILES = {
  "test.sh": CHECK,
  "src/charge.ts": CHARGE,
  "src/refund.ts": 'export const refund = (id: string) => gateway.post("/refunds", { id });\n',
  "src/limits.ts": "export const MOST_CARDS = 3;\n",
  "src/money.ts": "export const cents = (amount: number) => Math.round(amount * 100);\n",
  "tests/limits_test.sh": limitTest(3),
  "tests/money_test.sh":
    'grep -q round src/money.ts || { echo "not ok money: 19.99 is 1998 cents"; exit 1; }\n',
};

const TASKS = [{
  id: "refund",
  title: "Send an idempotency key with refunds",
  for: "Coder",
  usd: 0.62,
  files: {
    "src/refund.ts":
      'export const refund = (id: string) =>\n  gateway.post("/refunds", { id }, { key: `refund-${id}` });\n',
  },
  message: "fix(refund): send an idempotency key",
}, {
  id: "logging",
  title: "Log each webhook's payload",
  for: "Junior",
  usd: 0.08,
  files: { "src/log.ts": "export const logWebhook = (body: unknown) => console.log(body);\n" },
  message: "feat(webhooks): log each payload",
}, {
  id: "retry",
  title: "Retry a charge when the gateway is busy",
  body: "Only on 429 and 5xx. See src/**/*.ts and src/__init__.py.",
  for: "Coder",
  usd: 1.14,
  files: { "src/charge.ts": RETRYING },
  revised: {
    "src/charge.ts": RETRYING.replace("200 * 2 ** attempt", "jitter(200 * 2 ** attempt)"),
  },
  message: "feat(charge): retry on 429 and 5xx\n\nA busy gateway failed the order at once.",
}, {
  id: "cards",
  title: "Allow five saved cards",
  for: "Junior",
  usd: 0.11,
  files: {
    "src/limits.ts": "export const MOST_CARDS = 5;\n",
    "tests/limits_test.sh": limitTest(5),
  },
  message: "feat(limits): allow five saved cards",
}, {
  id: "docs",
  title: "Describe partial refunds",
  for: "Coder",
  usd: 0.37,
  files: { "docs/refunds.md": "# Refunds\n\nA part of a charge can be refunded.\n" },
  message: "docs: describe partial refunds",
}, {
  id: "yen",
  title: "Support currencies with no cents",
  for: "Junior",
  usd: 0.19,
  files: { "src/money.ts": "export const cents = (amount: number) => Math.floor(amount * 100);\n" },
  message: "feat(money): support the yen",
}, { id: "receipts", title: "Print receipts in yen", for: "Coder", after: ["yen"] }];

const PROVIDER = `
const TASKS = ${JSON.stringify(TASKS)};
async function* play({ text, dir, access, model }, id) {
  yield { type: "session", id };
  const task = TASKS.find(({ title }) => text.includes(title));
  if (!task) return yield { type: "result", text: "Ready." };
  yield { type: "usage", usage: { costUsd: access === "read" ? 0.12 : task.usd }, model };
  if (access === "read") {
    return yield { type: "result", text: "It does what was asked, and no more.\\n\\nVERDICT: APPROVE" };
  }
  for (const [path, content] of Object.entries(text.includes("A note from") ? task.revised : task.files)) {
    Deno.mkdirSync(dir + "/" + path.split("/")[0], { recursive: true });
    Deno.writeTextFileSync(dir + "/" + path, content);
  }
  yield { type: "result", text: "That is done, and the tests pass.\\n\\nCOMMIT: " + task.message };
}
export default {
  apiVersion: 1,
  name: "nightly",
  access: ["read", "edit", "full"],
  launch: (turn) => play(turn, crypto.randomUUID()),
  resume: (turn) => play(turn, turn.session.id),
  observeModel: () => undefined,
};`;

/** It is about noon in a sandbox, so its run began before midnight. */
export async function repositoryAfterNight() {
  const box = await Repository.with(TEAM, FILES);
  await box.git(["mv", "team.lmctl", "payments.lmctl"]);
  await box.ok(["plugin", "add", box.write(`${box.root}/nightly.js`, PROVIDER), "--yes"]);
  await box.ok(["seed"]);
  await box.commit();
  const list = TASKS.map(({ id, title, body, after, ...task }) => (
    { id, title, body, after, for: task.for }
  ));
  await box.ok(["task", "add", "--from", box.write(`${box.root}/list.json`, JSON.stringify(list))]);
  await box.run(["task", "run", "--budget", "20", "--parallel", "3"]);
  using db = openStore(box);
  db.exec(
    `UPDATE task_runs SET started_at = started_at - ${14 * HOUR}, ended_at = ended_at - ${7 * HOUR};
    UPDATE turns SET started_at = started_at - ${13.9 * HOUR}, ended_at = ended_at - ${
      13.8 * HOUR
    }`,
  );
  return box;
}
