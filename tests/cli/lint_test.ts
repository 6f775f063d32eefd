import assert from "node:assert/strict";
import { plugin } from "../programs/plugins/support.ts";
import { Sandbox } from "../support/sandbox.ts";

const LEAD = "_MEMBER_ alias=Lead provider=claude";

/** A teamfile, then each problem's severity, code and message, and the text under its span. */
const OUTCOMES: Record<string, [string | Uint8Array, ...[RegExp, string][]]> = {
  "known models": [`${LEAD} model=sonnet\n_MEMBER_ alias=B provider=codex model="gpt-5.6-luna"`],
  "free text": [`_TEAM_ x\n# ${LEAD}\n${LEAD}\n\`\`\`\n  ${LEAD}\n\`\`\``],
  "an unknown model": [`${LEAD} model=x`, [
    /^warning unknown-model: \[Lead\] model "x" is unknown to the .*"claude".* \d+ models/,
    "x",
  ]],
  "another provider's model": [
    "_MEMBER_ alias=Lead provider=codex model=claude-opus-5",
    [
      /^error model-not-offered: Lead: model "claude-opus-5" is not offered by provider "codex".* claude/,
      "claude-opus-5",
    ],
  ],
  "a model that its vendor only resells": [
    "_MEMBER_ alias=Lead provider=gemini model=claude-opus-5",
    [
      /^error model-not-offered: Lead: model "claude-opus-5" is not offered by provider "gemini".* claude\b.* agy\b/,
      "claude-opus-5",
    ],
  ],
  "a retired prefix": [`${LEAD}\n_SESSION_ alias=B`, [
    /^error retired-prefix: .*rename it to _MEMBER_/,
    "_SESSION_",
  ]],
  "a connection": [`${LEAD}\n_CONNECT_ a b`, [
    /^warning deprecated-connect: .*deprecated/,
    "_CONNECT_",
  ]],
  "a template": [`${LEAD} sessionid={{id}}`, [
    /^warning unfilled-template: .*wasn't filled in/,
    "{{id}}",
  ]],
  "an indented member": [`  ${LEAD}`, [
    /^warning indented-member: \[Lead\] .*indented/,
    "  _MEMBER_",
  ]],
  "lookalikes": [
    `${LEAD}\n_member_ alias=A\n- _MEMBER_ alias=B\nMEMBER alias=C`,
    [/^warning looks-like-member: .*looks like a member/, "_member_"],
    [/^warning looks-like-member: .*looks like a member/, "- _MEMBER_"],
    [/^warning looks-like-member: .*looks like a member/, "MEMBER"],
  ],
  "an unknown key after an emoji": [`${LEAD} role=😀 modle=x`, [
    /^warning unknown-key: \[Lead\] unknown key "modle"/,
    "modle",
  ]],
  "a repeated key": [`${LEAD} role=a ROLE=b`, [
    /^error repeated-key: Lead: Repeated key "role"/,
    "ROLE=b",
  ]],
  "a missing alias": ["_MEMBER_ provider=mock", [
    /^error missing-alias: Missing alias/,
    "_MEMBER_ provider=mock",
  ]],
  "a missing provider": ["_MEMBER_ alias=A provider=", [
    /^error missing-provider: A: Missing provider/,
    "provider=",
  ]],
  "a duplicate alias": [`${LEAD}\n_MEMBER_ alias=LEAD provider=mock`, [
    /^error duplicate-alias: LEAD: Duplicate alias/,
    "LEAD",
  ]],
  "a shared session": [
    `${LEAD} sessionid=s1\n_MEMBER_ alias=B provider=claude sessionid=s1`,
    [/^error duplicate-session: B: Duplicate sessionid.*"Lead"/, "s1"],
  ],
  "no members": ["Only notes", [/^error no-members: .*no members/, ""]],
  "a pointer": [`${LEAD}\n_MEMBER_ alias=B teamfile=t.lmctl`, [
    /^warning deprecated-teamfile: \[B\] teamfile= is deprecated/,
    "teamfile=t.lmctl",
  ]],
  "a missing folder": [`${LEAD} sessiondir=~/gone`, [
    /^warning missing-sessiondir: \[Lead\] .*does not exist/,
    "~/gone",
  ]],
  "an effort it can't honour": [`${LEAD} effort=turbo`, [
    /^warning unsupported-effort: \[Lead\] .*effort "turbo"/,
    "turbo",
  ]],
  "an allow with no effect": [`${LEAD} access=read allow=ls`, [
    /^warning unsupported-allow: \[Lead\] allow=/,
    "ls",
  ]],
  "Latin-1": [Uint8Array.of(0x23, 0xe9, 0x0a), [/^error not-utf8: The file is not UTF-8/, ""]],
  "too many bytes": ["#".repeat(2 ** 20 + 1), [/^error too-large: .*1 MiB/, ""]],
  "too many members": [
    Array.from({ length: 501 }, (_, i) => `_MEMBER_ alias=M${i} provider=mock`).join("\n"),
    [/^error too-many-members: .*the limit is 500/, "_MEMBER_ alias=M500 provider=mock"],
  ],
  "a mistyped provider": ["_MEMBER_ alias=A provider=cladue", [
    /^error invalid-provider: A: Invalid provider "cladue"$/,
    "cladue",
  ]],
  "words with no quotes": [`${LEAD} role=Find the bugs`, [
    /^error stray-text: Lead: Expected key=value, found "the bugs"$/,
    "the bugs",
  ]],
  "an open quote": [`${LEAD} role="Find`, [/^error unclosed-quote: Lead: .*never closed/, '"Find']],
  "joined pairs": [`${LEAD} role=x,access=read`, [
    /^error swallowed-pair: Lead: .*"role" runs into another pair/,
    "x,access=read",
  ]],
  "a limit inside quotes": [`${LEAD} role="x access=read"`, [
    /^warning swallowed-pair: \[Lead\] .*runs into another pair/,
    '"x access=read"',
  ]],
  "a wrapped member": [`${LEAD}\naccess=read`, [/^warning wrapped-member: /, "access=read"]],
  "values that their keys don't take": [
    "_MEMBER_ alias=a:b provider=mock access=all budget=1,5 worktree=maybe sessionid=-x",
    [/^error invalid-alias: a:b: Invalid alias "a:b"$/, "a:b"],
    [/^error invalid-access: a:b: Invalid access "all"$/, "all"],
    [/^error invalid-budget: a:b: Invalid budget "1,5"$/, "1,5"],
    [/^error invalid-worktree: a:b: Invalid worktree "maybe"$/, "maybe"],
    [/^error invalid-value: a:b: Invalid sessionid "-x"$/, "-x"],
  ],
  "a read that can't be enforced": ["_MEMBER_ alias=A provider=kimi access=read", [
    /^error unenforced-access: A: provider "kimi" can't enforce access=read$/,
    "read",
  ]],
  "a default access that can't be enforced": ["_MEMBER_ alias=A provider=hermes allow=ls", [
    /^warning unenforced-access: \[A\] .*the default access, edit$/,
    "hermes",
  ], [/^warning unsupported-allow: \[A\] provider "hermes" can't honour allow=$/, "ls"]],
  "a provider with limits": [`${LEAD}\n_MEMBER_ alias=B provider=agy access=read`, [
    /^warning provider-caution: \[B\] agy: /,
    "agy",
  ], [/^warning no-delegation: \[B\] .*can't call teammates$/, "read"]],
  "a pointer to nothing": [`${LEAD}\n_MEMBER_ alias=B teamfile=gone`, [
    /^warning deprecated-teamfile: /,
    "teamfile=gone",
  ], [/^warning missing-teamfile: \[B\] teamfile "gone" does not exist$/, "gone"]],
};
for (const [name, [content, ...expected]] of Object.entries(OUTCOMES)) {
  Deno.test(`lint gives the text, span and exit code for ${name}`, async () => {
    await using box = new Sandbox();
    box.write("t.lmctl", content);
    const { code, stdout } = await box.run(["lint", "t.lmctl", "--json"]);
    const { ok, diagnostics } = JSON.parse(stdout);
    const lines = box.read("t.lmctl").split("\n");
    assert.equal(diagnostics.length, expected.length, stdout);
    expected.forEach(([heading, spanned], index) => {
      const { file, severity, code, message, line, column, endLine, endColumn } =
        diagnostics[index];
      assert.match(`${severity} ${code}: ${message}`, heading);
      assert.deepEqual([file, endLine], ["t.lmctl", line]);
      assert.equal([...lines[line - 1]].slice(column - 1, endColumn - 1).join(""), spanned);
    });
    const failed = expected.some(([heading]) => heading.source.startsWith("^error"));
    assert.deepEqual([code, ok], [failed ? 1 : 0, !failed]);
  });
}

Deno.test("lint prints a code frame and a count", async () => {
  await using box = new Sandbox();
  box.write("team.lmctl", "# Team\n_MEMBER_ alias=Lead provider=cladue\n");
  assert.deepEqual(await box.run(["lint", "team.lmctl"]), {
    code: 1,
    stderr: "",
    stdout: `notice: checking teamfile and models ...
error: Lead: Invalid provider "cladue"
 --> team.lmctl:2:30
  |
2 | _MEMBER_ alias=Lead provider=cladue
  |                              ^^^^^^ did you mean "claude"?
notice: 1 error, 0 warnings
`,
  });
});

Deno.test("lint underlines past wide characters, ends with ok, and stores nothing", async () => {
  await using box = new Sandbox();
  box.write(".lmctl", "\uFEFF_MEMBER_ alias=漢😀\tprovider=mock x=1\r\n");
  const { code, stdout } = await box.run(["lint"]);
  assert.ok(stdout.includes(`\n  | ${" ".repeat(15 + 4 + 4 + 14)}^\n`), stdout);
  assert.match(stdout, /notice: 0 errors, 1 warning\nok\n$/);
  assert.deepEqual([code, box.exists(box.lmctlHome)], [0, false]);
});

Deno.test("a file that can't be opened doesn't stop the others", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", `${LEAD} x=1`);
  const { code, stdout } = await box.run(["lint", "gone.lmctl", "t.lmctl"]);
  assert.match(stdout, /error: Cannot read .*gone\.lmctl.*unknown key.*1 error, 1 warning/s);
  assert.equal(code, 1);
  assert.equal((await box.json(["lint", "gone.lmctl"])).diagnostics[0].code, "unreadable");
});

Deno.test("another vendor's model is only a warning on a custom endpoint", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", `${LEAD} model=gpt-5.5`);
  const { code, stdout } = await box.run(["lint"], {
    env: { ANTHROPIC_BASE_URL: "http://127.0.0.1" },
  });
  assert.match(stdout, /^warning: \[Lead\] model "gpt-5.5" is not offered/m);
  assert.equal(code, 0);
});

Deno.test("a sessionid left over from another provider is an error", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "_MEMBER_ alias=Lead provider=mock");
  await box.run(["seed", "t.lmctl"]);
  box.write("t.lmctl", box.read("t.lmctl").replace("provider=mock", "provider=claude"));
  const { code, stdout } = await box.run(["lint"]);
  assert.match(stdout, /^error: Lead: This sessionid belongs to provider "mock".*delete it/m);
  assert.equal(code, 1);
  assert.equal((await box.json(["lint"])).diagnostics[0].code, "stale-session");
});

Deno.test("--fix mends what has one answer, and keeps every other byte", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", "\uFEFF_SESSION_ alias=A\tprovder=cladue model=opu\r\n");
  const { code, stdout } = await box.run(["lint", "--fix"]);
  assert.equal(box.read("t.lmctl"), "\uFEFF_MEMBER_ alias=A\tprovider=claude model=opu\r\n");
  assert.equal(stdout.match(/^notice: fixed in t.lmctl/gm)?.length, 3);
  assert.equal(code, 0);
});

Deno.test("a teamfile's folder, or a slip in its name, gets the right name", async () => {
  await using box = new Sandbox();
  box.write("sub/shop.lmctl", LEAD);
  for (const typed of ["sub", "sub/shop", "sub/shpo.lmctl", "sub/shop.lmctl:Lead"]) {
    const { code, stdout } = await box.run(["lint", typed]);
    assert.match(stdout, /^ {2}= help: did you mean "sub\/shop\.lmctl"\?$/m);
    assert.equal(code, 1);
  }
  assert.match(await box.fails(["seed", "./sub"]), /^hint: did you mean "sub\/shop\.lmctl"\?$/m);
  assert.doesNotMatch((await box.run(["lint", "sub/bank.lmctl"])).stdout, /did you mean/);
});

Deno.test("a label that would pass 80 columns gets a line of its own", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", `${LEAD} role="Plan the work well" efort=high`);
  assert.match(await box.ok(["lint"]), /^ {2}\| {63}\^{5}\n {2}= did you mean "effort"\?$/m);
});

Deno.test("provider/model is told apart into its two keys", async () => {
  await using box = new Sandbox();
  box.write("t.lmctl", `${LEAD}/sonnet`);
  assert.match((await box.run(["lint"])).stdout, /help: .* provider "claude", model "sonnet"$/m);
});

Deno.test("a plugin that reports no usage, or no longer loads, is named at its member", async () => {
  await using box = new Sandbox();
  box.write("own.ts", `if (Deno.env.get("BREAK")) throw new Error("no luck");\n${plugin("own")}`);
  await box.ok(["plugin", "add", "own.ts", "--yes"]);
  box.write("t.lmctl", "_MEMBER_ alias=A provider=own access=full budget=5");
  const lint = async () => {
    const { code: exit, stdout } = await box.run(["lint", "--json"]);
    const [{ severity, code, column, endColumn, message }] = JSON.parse(stdout).diagnostics;
    return `${exit} ${severity} ${code} ${column}-${endColumn} ${message}`;
  };
  assert.match(await lint(), /^0 warning unmetered-budget 50-51 \[A\] .*reports no usage/);
  box.env.BREAK = "1";
  assert.match(await lint(), /^1 error broken-provider 27-30 A: .*"own" is broken: no luck/);
});

Deno.test("a model that seed saw a provider run is known from then on", async () => {
  await using box = new Sandbox();
  box.write("own.ts", plugin("own", 'models: { names: ["old"] }, observeModel: () => "brand-new"'));
  await box.ok(["plugin", "add", "own.ts", "--yes"]);
  box.write("t.lmctl", "_MEMBER_ alias=A provider=own access=full model=brand-new");
  assert.match(await box.ok(["lint"]), /"brand-new" is unknown/);
  await box.ok(["seed"]);
  assert.match(await box.ok(["lint"]), /0 errors, 0 warnings/);
});
