/** The guards for secrets and size refuse work, and only a person can overrule them. */
import assert from "node:assert/strict";
import { filesUnder } from "../fixtures/relocate.ts";
import { LANDED, ScriptedProject, teamWith } from "../support/scripted_project.ts";

const FROM_FILE = "invented-7fq2-lantern-91xk";
const FROM_ENVIRONMENT = "invented-3zp8-harbour-55wd";
const pastes = (file: string) => `. ./.env; printf 'one\\ntwo\\nkey = %s\\n' "$API_KEY" > ${file}`;
const fills = (file: string, megabytes = 11) => `head -c ${megabytes << 20} /dev/zero > ${file}`;

async function project(keys = "") {
  const box = await ScriptedProject.with(teamWith(`copy=.env ${keys}`), { ".gitignore": ".env\n" });
  box.write(".env", `API_KEY=${FROM_FILE}\n`);
  box.env.SHOP_TOKEN = FROM_ENVIRONMENT;
  return box;
}

Deno.test("a pasted secret or a huge file is a failed round, and the mended work lands", async () => {
  await using box = await project();
  await box.addTasks({
    pastes: { turns: [pastes("one.txt"), "echo 'key = from the environment' > one.txt"] },
    commits: {
      turns: [`${pastes("two.txt")}; git add -A; git commit -qm Key`, "echo none > two.txt"],
    },
    inherits: { turns: [`echo ${FROM_ENVIRONMENT} > three.txt`, "echo none > three.txt"] },
    binary: { turns: [`${fills("app.bin", 30)}; echo x > four.txt`, "rm app.bin"] },
  });
  const { code } = await box.runTasks();

  assert.deepEqual(await box.landedFiles(), ["four.txt", "one.txt", "three.txt", "two.txt"]);
  assert.doesNotMatch(await box.git(["log", "--patch", LANDED]), /invented-/);
  assert.equal(code, 0);
  for (const { id, state, roundFailures } of Object.values((await box.report()).tasks)) {
    assert.deepEqual([id, state, roundFailures], [id, "landed", ["check_failed"]]);
  }
  assert.match(box.sent("pastes")[1], /one\.txt\D+3\b/);
  assert.match(box.sent("binary")[1], /app\.bin/);
});

Deno.test("work that keeps what a guard refused waits for a person, who approves or denies it", async () => {
  await using box = await project("reviewer=Reviewer");
  await box.addTasks({
    key: pastes("key.txt"),
    big: fills("big.bin"),
    denied: { turns: [pastes("denied.txt"), "echo It is needed.", "echo none > denied.txt"] },
  });
  const { code } = await box.runTasks();

  assert.deepEqual(await box.states(), { key: "waiting", big: "waiting", denied: "waiting" });
  assert.deepEqual([code, await box.landedFiles()], [1, []]);
  const turns = () => ["key", "big", "denied"].map((id) => box.sent(id).length);
  assert.deepEqual(turns(), [2, 2, 2]);

  await box.ok(["approve", (await box.approvalsOf("key.txt"))[0].id]);
  await box.ok(["approve", (await box.approvalsOf("big.bin"))[0].id]);
  await box.ok(["deny", (await box.approvalsOf("denied.txt"))[0].id, "Take it out"]);
  assert.equal((await box.runTasks()).code, 0);
  assert.deepEqual(turns(), [2, 2, 3]);
  assert.match(box.sent("denied")[2], /Take it out/);
  assert.deepEqual(await box.landedFiles(), ["big.bin", "denied.txt", "key.txt"]);
  assert.equal(await box.git(["show", `${LANDED}:denied.txt`]), "none");
  assert.equal(box.sent("big", "review").length, 1, "an approval doesn't replace the review");
});

Deno.test("with no round left a refusal waits at once, and an approval doesn't replace the check", async () => {
  await using box = await project("rounds=1");
  await box.addTasks({
    big: fills("big.bin"),
    broken: `${fills("too.bin")}; echo bad > src/a.txt`,
  });
  await box.runTasks();
  assert.equal((await box.states()).big, "waiting");
  for (const { id } of await box.approvalsOf(".bin")) await box.ok(["approve", id]);
  await box.runTasks();
  assert.deepEqual(await box.states(), { big: "landed", broken: "failed check_failed" });
});

Deno.test("a secret's value is in no output, prompt, log or store", async () => {
  await using box = await project("reviewer=Reviewer");
  await box.addTasks({ key: `${pastes("key.txt")}; echo ${FROM_ENVIRONMENT} >> key.txt` });
  const results = [await box.runTasks()];
  const texts = [...box.sent("key"), ...box.sent("key", "review")];
  for (const command of ["task list", "task show key", "asks", "report", "tail key"]) {
    const args = command.split(" ");
    results.push(await box.run(args), await box.run([...args, "--json"]));
  }
  texts.push(...results.map(({ stdout, stderr }) => stdout + stderr));
  const own = filesUnder(box.lmctlHome).filter((file) => !/\/(\.env|key\.txt)$/.test(file));

  assert.deepEqual(texts.filter((text) => text.includes("invented-")), []);
  assert.deepEqual(own.filter((file) => box.read(file).includes("invented-")), []);
  assert.deepEqual(await box.states(), { key: "waiting" });
});

Deno.test("a secret that an agent quotes in its reply is in no report", async () => {
  await using box = await project();
  await box.addTasks({
    stuck: '. ./.env; echo "STUCK: the server refuses $API_KEY"',
    idle: '. ./.env; echo "Is $API_KEY the right key?"',
  });
  const { stderr } = await box.runTasks();
  const reports = [
    await box.ok(["report", "--markdown"]),
    await box.ok(["task", "list", "--json"]),
    await box.ok(["tail", "stuck"]),
  ];
  for (const text of [stderr, ...reports]) {
    assert.match(text, /the server refuses/);
    assert.doesNotMatch(text, /invented-/);
  }
});
