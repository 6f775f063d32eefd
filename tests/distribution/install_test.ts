import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join, relative } from "node:path";
import { publish } from "../programs/plugins/support.ts";
import { ROOT, until } from "../support/sandbox.ts";
import { LANDED, ScriptedProject } from "../support/scripted_project.ts";
import { assertMainJob, deno, project } from "./support.ts";

const isSource = (path: string) => !/^(\.git|dist|node_modules|tests)$/.test(relative(ROOT, path));

Deno.test("an install runs a team after its clone is deleted", async () => {
  await using box = project();
  const [origin, clone, root] = ["origin", "clone", "my tools"].map((name) => join(box.root, name));
  cpSync(ROOT, origin, { recursive: true, filter: isSource });
  await box.git(["clone", await publish(box, origin), clone]);

  const said = await deno(["task", "install"], { cwd: clone, env: { DENO_INSTALL_ROOT: root } });
  assert.ok(said.includes(`export PATH='${root}/bin':"$PATH"`), said);
  assert.equal(await box.git(["status", "--short"], { cwd: clone }), "");
  for (const folder of [origin, clone]) Deno.removeSync(folder, { recursive: true });

  // An empty cache shows that it needs no package that the build happened to fetch.
  box.env.DENO_DIR = join(box.root, "cache");
  box.env.PATH += `:${root}/bin`;
  await assertMainJob(box, [join(root, "bin", "lmctl")]);
  assert.ok(box.exists(join(root, "bin", "lmctl-plugin-exec")));
});

Deno.test("a run goes on with its own program while a newer lmctl is installed", async () => {
  await using box = await ScriptedProject.with();
  const [source, root, newerDeno] = ["source", "tools", "deno"].map((name) => join(box.root, name));
  cpSync(ROOT, source, { recursive: true, filter: isSource });
  const options = { cwd: source, env: { DENO_INSTALL_ROOT: root } };
  await deno(["task", "install"], options);
  box.program("lmctl", [join(root, "bin", "lmctl")]);
  const version = await box.ok(["--version"]);
  const run = box.start(["task", "run", "--follow"]);
  await until("the run has started", () => run.stderr !== "");

  box.edit(join(source, "deno.json"), /"version": ".*"/, '"version": "99.0.0"');
  assert.ok(new Deno.Command("cp", { args: [Deno.execPath(), newerDeno] }).outputSync().success);
  assert.ok(
    new Deno.Command(newerDeno, { ...options, args: ["task", "install"] }).outputSync().success,
  );
  assert.equal(await box.ok(["--version"]), "lmctl 99.0.0");

  await box.addTasks({
    later: "lmctl --version > seen.txt 2>&1; lmctl task list >> seen.txt 2>&1 || :",
  });
  await until("the task has landed", async () => (await box.states()).later === "landed");
  assert.match(await box.git(["show", `${LANDED}:seen.txt`]), new RegExp(`^${version}\n[^]*later`));
});

Deno.test("the installer refuses an argument, and installs nothing", async () => {
  await using box = project();
  const env = { DENO_INSTALL_ROOT: join(box.root, "tools") };
  const args = ["run", "-A", join(ROOT, "scripts", "install.ts"), "--help"];
  const { code, stderr } = await box.spawn(Deno.execPath(), args, { env }).done;
  assert.equal(code, 2);
  assert.match(stderr, /^usage: .*DENO_INSTALL_ROOT/);
  assert.ok(!box.exists(env.DENO_INSTALL_ROOT));
});
