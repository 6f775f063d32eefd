import assert from "node:assert/strict";
import { join } from "node:path";
import { Sandbox } from "../support/sandbox.ts";
import { byMcp, byShell, STAND_IN_TEAM, StandIn } from "../support/stand_in.ts";

/** A task on which the Lead calls one teammate by shell and another by MCP. */
export const TASK = [
  byShell("chat", "Coder", "%say coded"),
  byMcp(["chat", { member: "Mock", text: "!say mocked" }]),
].join("\n");

/** A project with no `lmctl` on its PATH, and with Deno and npm settings that would break one. */
export function project() {
  const box = new Sandbox();
  Deno.removeSync(join(box.bin, "lmctl"));
  new StandIn(box);
  box.write("team.lmctl", STAND_IN_TEAM);
  box.write("deno.json", '{ "nodeModulesDir": "manual", "imports": { "node:path": "./no.js" } }');
  box.write("package.json", '{ "type": "commonjs", "dependencies": { "chevrotain": "1.0.0" } }');
  return box;
}

export function assertDelegated(reply: string) {
  const [shell, [tool]] = reply.trim().split("\n").map((line) => JSON.parse(line));
  assert.equal(shell.stdout, "coded\n", shell.stderr);
  assert.equal(tool.content[0].text, "mocked");
}

/** Lints, seeds and runs the team through an lmctl that starts by this command line. */
export async function assertMainJob(box: Sandbox, [program, ...leading]: string[]) {
  let reply = "";
  for (const args of [["lint"], ["seed"], ["chat", "Lead", TASK]]) {
    const { code, stdout, stderr } = await box.spawn(program, [...leading, ...args]).done;
    assert.equal(code, 0, stdout + stderr);
    reply = stdout;
  }
  assertDelegated(reply);
  assert.equal(box.exists("deno.lock") || box.exists("node_modules"), false);
}

/** Runs Deno with this machine's environment, which knows the way to its npm registry. */
export async function deno(args: string[], options: Deno.CommandOptions) {
  const env = { ...options.env, NO_COLOR: "1" };
  const done = await new Deno.Command(Deno.execPath(), { ...options, args, env }).output();
  const output = [done.stdout, done.stderr].map((bytes) => new TextDecoder().decode(bytes)).join(
    "",
  );
  assert.ok(done.success, output);
  return output;
}
