import assert from "node:assert/strict";
import { exposeItemText, parseExposeItem } from "../../grammar/expose.ts";
import { parseTeamfile } from "../../grammar/parse.ts";

const parse = (pairs: string) => parseTeamfile(`_MEMBER_ alias=A provider=mock ${pairs}`);

Deno.test("an item of expose= is a path, a port, a variable or the network", () => {
  const { members, diagnostics } = parse('expose="~/my data, ../out:RW,5432,$DB,${KEY},Network,"');
  assert.deepEqual(diagnostics, []);
  assert.deepEqual(members[0].expose.map(parseExposeItem), [
    { kind: "path", path: "~/my data", writable: false },
    { kind: "path", path: "../out", writable: true },
    { kind: "port", port: 5432 },
    { kind: "variable", name: "DB" },
    { kind: "variable", name: "KEY" },
    { kind: "network" },
  ]);
});

Deno.test("a read-only path whose name ends like a mode stays read-only", () => {
  const item = { kind: "path", path: "/data:rw", writable: false } as const;
  assert.deepEqual(parseExposeItem(exposeItemText(item)), item);
});

Deno.test("a bad item is an error that says what to write, and the list opens nothing", () => {
  const cases: [string, RegExp][] = [
    ["0", /from 1 to 65535/],
    ["65536", /from 1 to 65535/],
    ["localhost:5432", /bare number/],
    ["8080:80", /bare number/],
    ["3000-3010", /bare number/],
    ["db.example:5432", /network for other hosts/],
    ["https://db.example", /network for other hosts/],
    ["5432 6379", /commas/],
    ["5432;6379", /commas/],
    ["~/a ~/b", /commas/],
    ["$HOME/data", /as ~/],
    ["$HOME", /can't be passed in/],
    ["$LMCTL_TURN", /can't be passed in/],
    ["DB=x", /only the variable/],
    ["$DB_*", /\$NAME/],
    ["5432:rw", /only a path/],
    ["data:w", /ends in :rw/],
    ["data/*.db", /wildcard/],
    ["~bob/data", /your own home/],
    ["true", /list paths/],
    ["{{port}}", /fill in/],
  ];
  for (const [item, help] of cases) {
    const { members, diagnostics } = parse(`expose="network,${item}"`);
    const error = diagnostics.find(({ code }) => code === "invalid-expose");
    assert.equal(error?.severity, "error", item);
    assert.match(error.help, help, item);
    assert.deepEqual(members[0].expose, []);
  }
});

Deno.test("a teamfile can't turn the sandbox off, and no fix opens it", () => {
  assert.match(parse("sandbox=false").diagnostics[0].message, /can't turn the sandbox off/);
  assert.equal(parse("unconfined=yes").diagnostics[0].code, "invalid-unconfined");
  for (const pair of ["exposed=network", "unconfine=sh"]) {
    const [{ label, fix }] = parse(pair).diagnostics;
    assert.match(label, /did you mean/);
    assert.equal(fix, undefined);
  }
});
