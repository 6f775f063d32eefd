import assert from "node:assert/strict";
import { appendMember, applyFixes, removePairs, setPairs } from "../../grammar/edit.ts";
import { parseTeamfile } from "../../grammar/parse.ts";

const first = (text: string) => parseTeamfile(text).members[0];
const set = (text: string, pairs: Record<string, string>) => setPairs(text, first(text), pairs);
const fix = (text: string) => applyFixes(text, parseTeamfile(text).diagnostics).text;

Deno.test("a new pair goes before a trailing comment", () => {
  assert.equal(
    set("\uFEFF_MEMBER_ alias=A\t# boss\r\n", { sessionid: "s", sessiondir: "/a b" }),
    '\uFEFF_MEMBER_ alias=A sessionid=s sessiondir="/a b"\t# boss\r\n',
  );
});

Deno.test("an existing pair keeps its place and its key's spelling", () => {
  const pairs = { sessionid: "s" };
  assert.equal(set("_MEMBER_ SessionID= model=x", pairs), "_MEMBER_ SessionID=s model=x");
  assert.equal(set('_MEMBER_ sessionid = "" #', pairs), '_MEMBER_ sessionid = "s" #');
  assert.equal(set("_MEMBER_ sessionid=# later", pairs), "_MEMBER_ sessionid=s # later");
});

Deno.test("a value that wouldn't read back is refused", () => {
  assert.throws(() => set("_MEMBER_ alias=A", { role: "a\n_MEMBER_ alias=B" }), /line break/);
  assert.throws(() => set("_MEMBER_ alias=A", { role: `"'“` }), /every kind of quote/);
  assert.throws(() => set('_MEMBER_ alias=A role="open', { sessionid: "s" }), /has an error/);
});

Deno.test("removing pairs leaves no gap and joins no others", () => {
  const remove = (text: string) => removePairs(text, first(text), ["sessionid", "sessiondir"]);
  assert.equal(remove("_MEMBER_ alias=A  sessionid=s sessiondir=. # c"), "_MEMBER_ alias=A # c");
  assert.equal(remove('_MEMBER_ alias=A sessionid="s"model=x'), "_MEMBER_ alias=A model=x");
});

Deno.test("an appended member gets a line of its own, with the file's line end", () => {
  assert.equal(appendMember("a\r\nb", { alias: "A B" }), 'a\r\nb\r\n_MEMBER_ alias="A B"\r\n');
  assert.equal(appendMember("", { alias: "A", model: undefined }), "_MEMBER_ alias=A\n");
});

Deno.test("fixes mend what has one answer", () => {
  assert.equal(
    fix("_SESSION_ alias=A\n  _MEMBER_ alias=B provder=x role=Find bugs access=read,"),
    '_MEMBER_ alias=A\n_MEMBER_ alias=B provider=x role="Find bugs" access=read',
  );
});

Deno.test("no fix widens access or repeats a key", () => {
  for (const pairs of ["access=ful", "acess=full", "model=a modle=b", "role=Look access read"]) {
    const text = `_MEMBER_ alias=A provider=x ${pairs}`;
    assert.equal(fix(text), text);
  }
});

Deno.test("no fix drops a comment's mark, or takes an access level for a model", () => {
  for (const pairs of ["access=read# why", "worktree=yes# why", "mode=read"]) {
    const text = `_MEMBER_ alias=A provider=x ${pairs}`;
    assert.equal(fix(text), text);
  }
});
