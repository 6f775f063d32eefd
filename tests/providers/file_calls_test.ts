import assert from "node:assert/strict";
import { refusalOfCall } from "../../providers/adapter/file_calls.ts";
import { parseJson } from "../../team/json.ts";
import { Sandbox } from "../support/sandbox.ts";

Deno.test("a search may pass a file with secrets only if its filter leaves that out", async () => {
  await using box = new Sandbox();
  const secretFiles = [box.write(".env", "")];
  box.write("src/a.ts", "");
  const sandbox = { readable: [box.dir], hidden: secretFiles, secretFiles };
  const refusal = (tool: string, input: object) =>
    refusalOfCall({ dir: box.dir, sandbox }, tool, parseJson(JSON.stringify(input)));
  for (const input of [{ glob: "*.ts" }, { include: "src/**/*.{js,ts}" }, { path: "src" }]) {
    assert.equal(refusal("grep", input), undefined);
  }
  assert.equal(refusal("glob", { pattern: "**/*" }), undefined);
  for (
    const glob of [undefined, "*", ".e*", "*.env", "*.{ts,ENV}", "!*.ts", ".env *.ts", ".env,*.ts"]
  ) {
    assert.match(refusal("grep", { glob }) ?? "", /a filter such as/, glob);
  }
  assert.ok(refusal("read", { path: ".env" }));
});

Deno.test("a file tool's call is judged by every path that it could touch", async () => {
  await using box = new Sandbox();
  const { dir } = box;
  const key = box.write(`${box.home}/key`, "made-up");
  box.write("src/a.ts", "");
  Deno.symlinkSync(key, box.path("it’s"));
  const sandbox = {
    readable: [dir],
    hidden: [box.write("certs/own.pem", "")],
    writable: [dir],
    readOnly: [box.path(".mcp.json")],
  };
  const grant = { access: "edit", dir, allow: [], writable: [], teamCommands: [], sandbox };
  const patch = (line: string) => `*** Begin Patch\n*** Update File: src/a.ts\n${line}\n`;
  const cases = [
    [true, "read", { filePath: "src/a.ts" }],
    [true, "grep", { pattern: "a..b", path: "src" }],
    [true, "apply_patch", { patchText: patch("*** Move to: src/b.ts") }],
    [true, "lmctl_health", { path: key }],
    [false, "view", { path: key }],
    [false, "read", { path: `@${key}` }],
    [false, "read", { path: "it’s" }],
    [false, "read", { path: "it's" }],
    [false, "grep", { pattern: "x" }],
    [false, "rg", { pattern: "x", paths: ["src", box.home] }],
    [false, "glob", { pattern: `${box.home}/*`, path: "src" }],
    [false, "glob", { pattern: "../../*", path: "src" }],
    [false, "write", { path: ".mcp.json " }],
    [false, "write", { target: "src/a.ts" }],
    [false, "apply_patch", patch("*** Move to: .mcp.json")],
  ];
  for (const [isAllowed, tool, input] of cases) {
    const text = JSON.stringify(input);
    assert.equal(!refusalOfCall(grant, tool, parseJson(text)), isAllowed, `${tool} ${text}`);
  }
});
