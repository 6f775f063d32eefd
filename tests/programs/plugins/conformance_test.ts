import assert from "node:assert/strict";
import { Sandbox } from "../../support/sandbox.ts";
import { plugin } from "./support.ts";

Deno.test("mock passes, and the test says that it spends turns", async () => {
  await using box = new Sandbox();
  const { code, stdout, stderr } = await box.run(["plugin", "test", "mock"]);
  assert.equal(code, 0, stdout);
  assert.match(stdout, /observed or declared unknown: mock-1\n.*mock passed 12 of 12 checks\n$/s);
  assert.match(stderr, /real turns/);
});

const FAULTS: [fault: string, overrides: string, check: string, detail: RegExp][] = [
  [
    "gives no id",
    "async *launch() { yield { type: 'result', text: 'OK' } }",
    "launch gives an id",
    /no `session` event/,
  ],
  [
    "forgets",
    "resume: (turn, host) => base.resume(turn.text.includes('code word') && " +
    "(Deno.writeTextFileSync(told(host, turn.session.id), ''), turn) || turn, host)",
    "resume remembers",
    /asked for the code word/,
  ],
  [
    "names its model by a number",
    "observeModel: () => 4",
    "the model is observed or declared unknown",
    /gave 4/,
  ],
  [
    "resumes any session",
    "resume: (turn, host) => run(turn, host, turn.session.id)",
    "an unknown session is an error",
    /as if the session existed/,
  ],
  [
    "ignores a stop",
    "async *resume(turn, host) { if (turn.text.startsWith('Count')) {" +
    " yield { type: 'text', text: '1' }; await new Promise(() => {}) }" +
    " yield* base.resume(turn, host) }",
    "cancelling leaves no process",
    /ran on after/,
  ],
  [
    "declares a schema, and replies with prose",
    "schema: true",
    "a reply meets its schema",
    /must be only the JSON/,
  ],
  [
    "is live for just one turn",
    live("usable: false"),
    "a live session runs turn after turn",
    /isn't `usable` after turn 1/,
  ],
  [
    "takes steering without saying so",
    live(
      "steer: (_, text) => Deno.writeTextFileSync(told(host, session.id), text, { append: true })",
      "steer: true",
    ),
    "steering is taken once or not at all",
    /would send it again/,
  ],
  [
    "declares approvals, and takes no answers",
    live("", "approvals: true"),
    "a denied call doesn't run",
    /no `answer`/,
  ],
];

/** A `live` member that passes every check, with some of its session's members replaced. */
function live(overrides: string, declared = "") {
  return `live: { open: ({ session }, host) => ({ usable: true, interrupt() {},
    turn: (message) => run(message, host, session.id), ${overrides} }), ${declared} }`;
}

for (const [fault, overrides, check, detail] of FAULTS) {
  Deno.test(`a plugin that ${fault} fails just that check`, async () => {
    await using box = new Sandbox();
    box.write("own.ts", plugin("own", overrides));
    const { code, stdout } = await box.run(["plugin", "test", "own.ts", "--json"]);
    const failed = JSON.parse(stdout).checks.filter(({ status }) => status === "failed");
    assert.equal(code, 1);
    assert.deepEqual(failed.map((each) => each.check), [check]);
    assert.match(failed[0].detail, detail);
  });
}

Deno.test("testing a path installs nothing", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own"));
  assert.equal((await box.json(["plugin", "test", "own.ts"])).ok, true);
  assert.deepEqual(await box.json(["plugin", "list"]), { plugins: [] });
});

Deno.test("a name that is only a file here isn't run, and its path is offered", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own"));
  assert.match(await box.fails(["plugin", "test", "own"]), /run `lmctl plugin test \.\/own\.ts`/);
});
