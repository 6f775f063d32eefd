import assert from "node:assert/strict";
import { blockingError } from "../../grammar/blocking_error.ts";
import { applyFixes } from "../../grammar/edit.ts";
import { globProblem, readGlobs } from "../../grammar/globs.ts";
import { parseTeamfile } from "../../grammar/parse.ts";

const team = (first: string, a = "", b = "") =>
  parseTeamfile(`${first}\n_MEMBER_ alias=Ann provider=p ${a}\n_MEMBER_ alias=Bob provider=p ${b}`);

Deno.test("a member's own value wins over a default, and an empty one opts out", () => {
  const { members: [ann, bob], notes, diagnostics } = team(
    '_DEFAULTS_ check="npm test" model=m worktree=yes reviewer=bob copy=.env',
    "model=own",
    'check="" worktree=no copy=',
  );
  assert.deepEqual([notes, diagnostics], ["", []]);
  assert.deepEqual(
    [ann, bob].map((m) => [m.check, m.model, m.worktree, m.reviewer, m.copy]),
    [["npm test", "own", true, "bob", [".env"]], [undefined, "m", false, undefined, []]],
  );
});

Deno.test("a misspelt limit applies from the defaults, and over them", () => {
  assert.equal(team("_DEFAULTS_ acess=read").members[0].access, "read");
  assert.equal(team("_DEFAULTS_ access=full", "acess=read").members[0].access, "read");
});

Deno.test("a pointer to another team inherits nothing", () => {
  const [pointer] = parseTeamfile("_DEFAULTS_ provider=p check=c\n_MEMBER_ alias=A teamfile=o")
    .members;
  assert.deepEqual([pointer.provider, pointer.teamfile, pointer.check], ["", "o", undefined]);
});

Deno.test("each error stops the members that it bears on, and no others", () => {
  const cases: [[string, string?, string?], string, string][] = [
    [["_DEFAULTS_ rounds=0", "rounds=2"], "invalid-rounds", "Bob"],
    [["_DEFAULTS_ check_timeout=soon"], "invalid-check-timeout", "Ann Bob"],
    [["_DEFAULTS_ protect=../x", "", "protect="], "invalid-protect", "Ann"],
    [["_DEFAULTS_ reviewer=Bbo"], "unknown-reviewer", "Ann Bob"],
    [["_DEFAULTS_ check=npm test", "check=x"], "stray-text", "Ann Bob"],
    [['_DEFAULTS_ role="x check=y'], "unclosed-quote", "Ann Bob"],
    [["_DEFAULTS_ sessionid=s"], "forbidden-default", "Ann Bob"],
    [["_DEFAULTS_ model=m\n_DEFAULTS_ check=c"], "repeated-defaults", "Ann Bob"],
    [["_DEFAULTS_ model=m\n  check=c"], "wrapped-member", "Ann Bob"],
    [["- **defaults:** chek=c"], "looks-like-defaults", "Ann Bob"],
    [["_ALL_ check=c"], "looks-like-defaults", "Ann Bob"],
    [["Be kind._DEFAULTS_ check=c"], "looks-like-defaults", "Ann Bob"],
    [["", "\n\n  reviewer=Bob"], "wrapped-member", "Ann"],
    [["", "reviewer=ANN"], "self-review", "Ann"],
    [["", "check_cmd=c"], "misspelt-key", "Ann"],
    [["", "review=Bob"], "misspelt-key", "Ann"],
    [["", "model=m,check=c"], "swallowed-pair", "Ann"],
    [["", "role=Fix #1 check=c"], "swallowed-pair", "Ann"],
    [["", 'check="# npm test"'], "invalid-check", "Ann"],
    [["", "project=shop"], "unknown-key", ""],
    [["_DEFAULT_ model=m"], "looks-like-defaults", ""],
    [["# _DEFAULTS_ check=c\nThe defaults check nothing.", "setup=s copy=c"], "", ""],
  ];
  for (const [lines, code, stopped] of cases) {
    const file = team(...lines);
    const aliases = file.members.filter((m) => blockingError(file, m)).map((m) => m.alias);
    assert.deepEqual(
      [file.diagnostics.map((each) => each.code).join(), aliases.join(" ")],
      [code, stopped],
      lines.join("|"),
    );
  }
});

Deno.test("a misspelt reviewer or guard has a fix", () => {
  const { text, diagnostics } = team("_DEFAULTS_ reviewer=Bbo protcet=a");
  assert.match(applyFixes(text, diagnostics).text, /^_DEFAULTS_ reviewer=Bob protect=a\n/);
});

Deno.test("globs are written out, and one that could never match is refused", () => {
  assert.deepEqual(readGlobs("./a/{b,c{1,2}}/*, My Docs/**,"), [
    "a/b/*",
    "a/c1/*",
    "a/c2/*",
    "My Docs/**",
  ]);
  const bad = ["a/** b/**", "a;b", "/a", "a/../b", "a\\*", "!a", "a{b", "a[b", ",", '["a"]'];
  assert.deepEqual([...bad, "{a,b}".repeat(50)].filter((list) => !globProblem(list)), []);
});
