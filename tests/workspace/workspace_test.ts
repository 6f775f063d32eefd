import assert from "node:assert/strict";
import { ROOT, Sandbox } from "../support/sandbox.ts";
import { CASES } from "./workspace_cases.ts";

const git = (...args: string[]) => new Deno.Command("git", { args }).outputSync();
const LACKING = [
  !git("lfs", "version").success && "LFS:",
  !new TextDecoder().decode(git("init", "-h").stdout).includes("ref-format") && "reftable:",
];

for (const name of Object.keys(CASES)) {
  const ignore = LACKING.some((prefix) => prefix && name.startsWith(prefix));
  Deno.test(`a workspace: ${name}`, { ignore }, async () => {
    await using box = new Sandbox();
    await box.git(["version"]);
    const program = `${import.meta.dirname}/workspace_cases.ts`;
    const args = ["run", "-qA", "--no-check", "--config", `${ROOT}/deno.json`, program, name];
    const env = { PATH: `${box.bin}:${Deno.env.get("PATH")}` };
    const { code, stderr } = await box.spawn(Deno.execPath(), args, { env }).done;
    assert.equal(code, 0, stderr);
  });
}
