import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const TEAM = '_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias="Q $(A)" provider=mock';

Deno.test("commands, flags, teamfiles and aliases are completed", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  const expected = {
    "lin": "lint",
    "mail rea": "read",
    "lint --f": "--fix",
    "lint ": "t.lmctl",
    "plan --pattern so": "solo",
    "chat le": "Lead",
    "chat --timeout 5m t.lmctl:L": "t.lmctl:Lead",
    "chat t.lmctl L": "Lead",
    "seed t.lmctl Lead Q": "Q $(A)",
    "chat gone.lmctl:": "",
  };
  for (const [line, candidate] of Object.entries(expected)) {
    const { stdout, stderr } = await box.run(["internal-complete", "--", ...line.split(" ")]);
    assert.deepEqual([stdout.trim(), stderr], [candidate, ""], line);
  }
});

Deno.test("the bash script completes after a colon, and quotes what it inserts", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  box.link("bash");
  const script = `eval "$(lmctl completions bash)"
    COMP_LINE="lmctl chat t.lmctl:Q" COMP_POINT=20; _lmctl; echo "\${COMPREPLY[@]}"`;
  const { stdout } = await box.spawn(`${box.bin}/bash`, ["--norc", "-c", script]).done;
  assert.equal(stdout, "Q\\ \\$\\(A\\)\n");
});
