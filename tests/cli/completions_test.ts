import assert from "node:assert/strict";
import { Sandbox } from "../support/sandbox.ts";

const TEAM = '_MEMBER_ alias=Lead provider=mock\n_MEMBER_ alias="Q $(A)" provider=mock';

Deno.test("commands, flags, teamfiles and aliases are completed", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", TEAM);
  await box.ok(["team", "create", "docs", "-m", "writer"]);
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
    "help mail rea": "read",
    "chat --wait 5m le": "Lead",
    "chat --wait le": "Lead",
    "health t.lmctl:L": "t.lmctl:Lead",
    "seed Le": "Lead",
    "hire t.lmctl L": "",
    "cost --by d": "day",
    "cost --by=mo": "--by=model",
    "plan --provider claude,code": "claude,codex",
    "team show do": "docs",
    "team send hi -t do": "docs",
    "plugin add ": "",
  };
  for (const [line, candidate] of Object.entries(expected)) {
    const { stdout, stderr } = await box.run(["internal-complete", "--", ...line.split(" ")]);
    assert.deepEqual([stdout.trim(), stderr], [candidate, ""], line);
  }
});

Deno.test("a linked folder is offered, a broken link isn't, and a hidden one after its dot", async () => {
  await using box = new Sandbox();
  box.write(".teams/t.lmctl", TEAM);
  Deno.symlinkSync(".teams", box.path("linked"));
  Deno.symlinkSync("nowhere", box.path("broken"));
  assert.equal(await box.ok(["internal-complete", "--", "lint", ""]), "linked/");
  assert.equal(await box.ok(["internal-complete", "--", "lint", "."]), ".teams/");
});

Deno.test("Tab in bash gives lmctl the word that was meant, however it was quoted", async () => {
  await using box = new Sandbox();
  for (const file of ["t.lmctl", "it's mine!/a b.lmctl", `${box.home}/h.lmctl`]) {
    box.write(file, TEAM);
  }
  box.link("bash");
  box.link("script");
  const expected = {
    "cost --by=mo\t": "--by=model",
    "lint --f\t": "--fix",
    "chat t.lmctl:q\t": "t.lmctl:Q $(A)",
    'chat "t.lmctl:Q\t': "t.lmctl:Q $(A)",
    "chat 'Q \t": "Q $(A)",
    "chat it\t\tL\t": "it's mine!/a b.lmctl:Lead",
    'lint "it\'s mine"\\!/a\t': "it's mine!/a b.lmctl",
    "chat ~/h.lmctl:L\t": `${box.home}/h.lmctl:Lead`,
  };
  const stdin = [
    'eval "$(lmctl completions bash)"',
    'lmctl() { echo "$# $2" >> got; }',
    ...Object.keys(expected).map((keys) => `lmctl ${keys}`),
    "exit\n",
  ].join("\n");
  const terminal = Deno.build.os === "darwin"
    ? ["-q", "/dev/null", "bash", "--norc"]
    : ["-qec", "bash --norc", "/dev/null"];
  await box.spawn(`${box.bin}/script`, terminal, { stdin, keepStdin: true }).done;
  assert.deepEqual(
    box.read("got").trimEnd().split("\n"),
    Object.values(expected).map((word) => `2 ${word}`),
  );
});
