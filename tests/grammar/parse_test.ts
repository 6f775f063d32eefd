import assert from "node:assert/strict";
import { decodeTeamfile } from "../../grammar/decode.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import { closest } from "../../grammar/suggest.ts";
import { LineParser } from "../../grammar/syntax.ts";
import { aliasKey, MAX_TEAMFILE_BYTES } from "../../grammar/teamfile.ts";

const LEAD = "_MEMBER_ alias=Lead provider=claude";
const CLEAN = `Be kind.\nBe quick.\n${LEAD} model=opus role="Plan the work"\n`;

function meaning(text: string) {
  const { members, notes, diagnostics } = parseTeamfile(text);
  return {
    members: members.map(({ span: _, pairs: __, inherited: ___, ...rest }) => rest),
    notes,
    diagnostics,
  };
}

function problems(text: string) {
  return parseTeamfile(text).diagnostics
    .map(({ severity, code, span }) => `${severity} ${code} ${text.slice(span.start, span.end)}`);
}

const lead = (pairs: string) => parseTeamfile(`${LEAD} ${pairs}`).members[0];

Deno.test("the grammar passes Chevrotain's own validation", () => {
  assert.equal(new LineParser(true).parse(CLEAN).members.length, 1);
});

Deno.test("every key is read", () => {
  const text = `${LEAD} model=m effort=high sessionid=s1 sessiondir="C:\\work\\" role="a # b" ` +
    `access=READ allow="npm test, git commit," budget=$2.50 worktree=yes ` +
    `check="CI=1 npm test" check_timeout=1h30m reviewer=qa.lmctl:Lead rounds=5 setup='npm\u00A0ci' ` +
    `protect="./tests/**, *.{lock,snap}" copy=.env account=work instructions=qa.md ` +
    `expose="5432, ~/data:rw" unconfined="git push" ` +
    `mcp="browser, docs:search" fallback=Codex,claude@home,pi/vertex/sonnet@20250929@work`;
  assert.deepEqual(meaning(text), {
    notes: "",
    diagnostics: [],
    members: [{
      alias: "Lead",
      provider: "claude",
      model: "m",
      effort: "high",
      sessionId: "s1",
      sessionDir: "C:\\work\\",
      role: "a # b",
      access: "read",
      allow: ["npm test", "git commit"],
      unconfined: ["git push"],
      expose: ["5432", "~/data:rw"],
      budget: 2.5,
      worktree: true,
      check: "CI=1 npm test",
      checkTimeoutMs: 5_400_000,
      reviewer: "qa.lmctl:Lead",
      rounds: 5,
      setup: "npm ci",
      protect: ["tests/**", "*.lock", "*.snap"],
      copy: [".env"],
      account: "work",
      instructions: "qa.md",
      mcp: ["browser", "docs:search"],
      fallback: [
        { provider: "codex" },
        { provider: "claude", account: "home" },
        { provider: "pi", model: "vertex/sonnet@20250929", account: "work" },
      ],
    }],
  });
});

const AS_TYPED = {
  "a BOM": `\uFEFF${CLEAN}`,
  "a BOM before the member": CLEAN.replace("_MEMBER_", "\uFEFF_MEMBER_"),
  "CRLF": CLEAN.replaceAll("\n", "\r\n"),
  "CR": CLEAN.replaceAll("\n", "\r"),
  "no final newline": CLEAN.trimEnd(),
  "tabs": CLEAN.replace(/ (?=\w+=)/g, "\t"),
  "no-break spaces": CLEAN.replace(/ (?=\w+=)/g, "\u00A0"),
  "zero-width spaces": CLEAN.replace(/ (?=\w+=)/g, "\u200B "),
  "direction marks": CLEAN.replace("_MEMBER_", "\u200E_MEMBER_").replace(
    "opus",
    "\u202Aopus\u202C",
  ),
  "capitals": CLEAN.replace("alias", "ALIAS").replace("provider=claude", "Provider=Claude"),
  "spaces around =": CLEAN.replaceAll("=", " = "),
  "single quotes": CLEAN.replaceAll('"', "'"),
  "curly quotes": CLEAN.replace(/"(.*)"/, "“$1”"),
  "curly single quotes": CLEAN.replace(/"(.*)"/, "‘$1’"),
  "German quotes": CLEAN.replace(/"(.*)"/, "„$1“"),
  "one curled quote": CLEAN.replace(/"(.*)"/, '“$1"'),
  "a comment": CLEAN.replace(/\n$/, " # it's model=old\n"),
  "trailing spaces": CLEAN.replace(/\n$/, " \t\n"),
};
for (const [name, text] of Object.entries(AS_TYPED)) {
  Deno.test(`a file with ${name} reads as the clean one`, () => {
    assert.deepEqual(meaning(text), meaning(CLEAN));
  });
}

Deno.test("an empty value never swallows what follows", () => {
  for (const empty of ["sessionid=", "sessionid =", 'sessionid=""', "sessionid={{ the id }}"]) {
    for (const next of ["model=x", "model = x"]) {
      const { sessionId, model } = lead(`${empty} ${next}`);
      assert.deepEqual([sessionId, model], [undefined, "x"]);
    }
    assert.equal(lead(`${empty} # later`).sessionId, undefined);
  }
});

Deno.test("other quotes, apostrophes and # can be inside a value", () => {
  assert.equal(lead(`role="Say “hi” to all"`).role, "Say “hi” to all");
  assert.equal(lead(`role='Say "hi"' model='x'`).role, 'Say "hi"');
  assert.equal(lead(`role='Don't guess' model='x'`).role, "Don't guess");
  assert.equal(lead(`role=‘Don’t guess’`).role, "Don’t guess");
  assert.equal(lead(`role=C#`).role, "C#");
});

Deno.test("a slip near access=read either keeps the limit or is an error", () => {
  const slips = [
    "acess=read",
    "access=read,",
    "access: read",
    "access read",
    "access==read",
    "access=readonly",
    "access=read access=full",
    "role=Find bugs access=read",
    'role="Find bugs access=read',
    'role="Find bugs access=read model="x"',
    'role="Find bugs"access=read',
    "role='Find bugs'access=read model='x'",
    "role=Fix #12 access=read",
    "model=x,access=read",
    "model=xaccess=read",
    "role= access=read",
    "--access=read",
  ];
  for (const slip of slips) {
    const { members, diagnostics } = parseTeamfile(`${LEAD} ${slip}`);
    const refused = diagnostics.some((each) => each.severity === "error");
    assert.ok(refused || members[0].access === "read", slip);
  }
});

Deno.test("a misspelt key can set a limit, but can't lift one", () => {
  assert.equal(lead("budgte=5").budget, 5);
  assert.equal(lead("acess=full").access, undefined);
  assert.deepEqual(problems(`${LEAD} acess=read`), ["warning unknown-key acess"]);
});

Deno.test("a value that a provider would take for a flag is an error", () => {
  assert.deepEqual(problems(`${LEAD} sessionid=--yolo`), ["error invalid-value --yolo"]);
});

Deno.test("one run reports the problems of every line", () => {
  const text = `${LEAD} role="open\n_MEMBER_ alias=a:b budget=1,500\n` +
    `_MEMBER_ alias=LEAD oops provider=x worktree=maybe\n  access=read\n`;
  assert.deepEqual(problems(text), [
    'error unclosed-quote "open',
    "error missing-provider _MEMBER_ alias=a:b budget=1,500",
    "error invalid-alias a:b",
    "error invalid-budget 1,500",
    "error duplicate-alias LEAD",
    "error stray-text oops",
    "error invalid-worktree maybe",
    "warning wrapped-member   access=read",
  ]);
});

Deno.test("only an indented member inside a fence is free text", () => {
  const member = (alias: string) => `_MEMBER_ alias=${alias} provider=x`;
  const lines = ["````", member("A"), "```", ` ${member("B")}`, "````", ` ${member("C")}`];
  const { members, notes } = parseTeamfile(lines.join("\r\n"));
  assert.deepEqual(members.map((each) => each.alias), ["A", "C"]);
  assert.match(notes, /alias=B/);
});

Deno.test("notes hold the free text, and no line with an old prefix", () => {
  const text = `_TEAM_ pay\n\n_CONNECT_ a b\n${LEAD}\n# ${LEAD}\n`;
  assert.equal(parseTeamfile(text).notes, `_TEAM_ pay\n\n# ${LEAD}`);
  assert.deepEqual(problems(text), ["warning deprecated-connect _CONNECT_"]);
});

Deno.test("aliases compare without case or Unicode spelling", () => {
  assert.equal(aliasKey("Zoe\u0308"), aliasKey("ZOË"));
  assert.equal(aliasKey("Straße"), aliasKey("STRASSE"));
  assert.notEqual(aliasKey("Zoe"), aliasKey("Zoë"));
});

Deno.test("decoding keeps a BOM, and names what it refuses", () => {
  const bytes = new TextEncoder().encode("\uFEFFé");
  assert.equal(decodeTeamfile(bytes), "\uFEFFé");
  const refusal = (bytes: Uint8Array) => JSON.stringify(decodeTeamfile(bytes));
  assert.match(refusal(Uint8Array.of(0x61, 0x0a, 0xe9, 0x0a)), /not UTF-8.*line 2/);
  assert.match(refusal(Uint8Array.of(0x61, 0, 0x62, 0)), /not UTF-8.*UTF-16/);
  assert.match(refusal(new Uint8Array(MAX_TEAMFILE_BYTES + 1)), /1 MiB/);
});

Deno.test("closest finds slips and swaps, and nothing far off", () => {
  assert.equal(closest("cladue", ["codex", "claude"]), "claude");
  assert.equal(closest("Codr", ["Lead", "Coder"]), "Coder");
  assert.equal(closest("--jsno", ["--fix", "--json"]), "--json");
  assert.equal(closest("--all", ["--fix"]), undefined);
  assert.equal(closest("x", ["a", "pi"]), undefined);
});

Deno.test("a member that is read as a note gets a warning, and a mention of one doesn't", () => {
  const pairs = " role=x alias=B provider=x";
  for (const prefix of ["- [ ] _MEMBER_", "– _MEMBER_", '"_MEMBER_', "| MEMBER", "_MEMEBR_"]) {
    assert.deepEqual(problems(`${LEAD}\n${prefix}${pairs}`), [
      `warning looks-like-member ${prefix}`,
    ]);
  }
  for (const before of ["\nBe kind.", "\n# Team\u2028", "\nNotes\v", " # boss"]) {
    assert.deepEqual(problems(`${LEAD}${before}_MEMBER_${pairs}`), [
      "warning looks-like-member _MEMBER_",
    ]);
  }
  for (const before of ["# ", "#", "// ", "Write `", "As in ", "  # "]) {
    assert.deepEqual(problems(`${LEAD}\n${before}_MEMBER_${pairs}`), [], before);
  }
  assert.deepEqual(problems(`${LEAD}\n_TEAM_${pairs}\n每个 member role=x`), []);
});

Deno.test("each piece of a wrapped member gets a warning, past blank lines", () => {
  assert.deepEqual(problems(`${LEAD}\r\n\r\nmodel=x\r\n access=read\r\nNotes\r\nrole=y`), [
    "warning wrapped-member model=x",
    "warning wrapped-member  access=read",
  ]);
});

Deno.test("allow reads any space as a space, and warns of a list in another form", () => {
  assert.deepEqual(lead('allow="npm\u00A0test,git  commit"').allow, ["npm test", "git commit"]);
  for (const list of ['"npm test; ls"', '"npm test，ls"', "[ls,pwd]", `"'npm test','ls'"`]) {
    assert.deepEqual(problems(`${LEAD} allow=${list}`), [`warning unsupported-allow ${list}`]);
  }
});
