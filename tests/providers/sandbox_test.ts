import assert from "node:assert/strict";
import { join } from "node:path";
import { mayChange, mayRead } from "../../providers/adapter/permit.ts";
import { judgeCall } from "../../providers/claude/file_tools.ts";
import { commandIn } from "../../providers/claude/shell_line.ts";
import { ownFiles, refuseOldCodex } from "../../providers/codex/programs.ts";
import { parseJson } from "../../team/json.ts";
import { Sandbox } from "../support/sandbox.ts";

function grantIn(box: Sandbox) {
  box.write("private/key", "");
  Deno.symlinkSync(box.write(join(box.home, "key"), ""), box.path("link"));
  const sandbox = {
    readable: [box.dir, box.bin],
    hidden: [box.root, box.path("private")],
    writable: [box.dir, box.path(".git/objects")],
    readOnly: [box.path(".git"), box.path(".mcp.json")],
  };
  return { access: "edit", dir: box.dir, writable: [], sandbox };
}

Deno.test("in a sandbox the deepest path decides what is read and changed", async () => {
  await using box = new Sandbox();
  const grant = grantIn(box);
  const paths = ["new/file", ".git/objects/x", ".git/config", ".mcp.json", "private/key", "link"];
  assert.deepEqual(paths.filter((path) => mayChange(grant, path)), paths.slice(0, 2));
  assert.deepEqual(paths.filter((path) => mayRead(grant, path)), paths.slice(0, 4));
});

Deno.test("claude's searches stay within what the member may read", async () => {
  await using box = new Sandbox();
  const grant = grantIn(box);
  const decision = (tool_name: string, tool_input: object) => {
    const call = { tool_name, tool_input, transcript_path: join(box.home, "id.jsonl") };
    return judgeCall(parseJson(JSON.stringify(call)), grant).hookSpecificOutput.permissionDecision;
  };
  assert.equal(decision("Grep", { path: box.bin }), "allow");
  assert.equal(decision("Read", { file_path: join(box.home, "id/tool-results/1.txt") }), "allow");
  assert.equal(decision("Read", { file_path: ` ${box.home}/key` }), "ask");
  assert.equal(decision("Grep", {}), "ask");
  for (const pattern of [`${box.home}/*`, "../*", "~/*"]) {
    assert.equal(decision("Glob", { path: box.bin, pattern }), "ask");
  }
});

Deno.test("the model's command is taken out of claude's line, or else the whole line is kept", () => {
  const line = (quoted: string) =>
    `source x || true && eval ${quoted} && pwd -P >| /tmp/claude-1-cwd`;
  assert.equal(commandIn(line(`'echo "it'"'"'s"' < /dev/null`)), `echo "it's"`);
  assert.equal(commandIn(line(`'a && eval '"'"'git push'"'"''`)), "a && eval 'git push'");
  for (const other of ["git push", line("'a' && eval 'git push'"), line('"git push"')]) {
    assert.equal(commandIn(other), other);
  }
});

Deno.test("codex is found behind a wrapper, and refused if it knows no profiles", async () => {
  await using box = new Sandbox();
  const program = box.write("node_modules/@openai/codex/bin/codex.js", "#!/usr/bin/env node\n");
  box.program("codex", [program]);
  assert.deepEqual(ownFiles(box.env), [box.path("node_modules/@openai")]);
  const check = (version: string) => {
    box.write("node_modules/@openai/codex/package.json", JSON.stringify({ version }));
    return refuseOldCodex({ env: box.env });
  };
  await check("0.177.3");
  await assert.rejects(check("0.98.0"), /0\.98\.0 is too old/);
});
