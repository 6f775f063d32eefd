import assert from "node:assert/strict";
import * as fc from "fast-check";
import { blockingError } from "../../grammar/blocking_error.ts";
import {
  applyFixes,
  formatDefaults,
  formatMember,
  removePairs,
  setPairs,
} from "../../grammar/edit.ts";
import { frameOf } from "../../grammar/frame.ts";
import { parseTeamfile } from "../../grammar/parse.ts";
import { locator } from "../../grammar/position.ts";
import type { Member } from "../../grammar/teamfile.ts";

const RUNS = { seed: 7, numRuns: 1000 };
const PIECES = [
  ..."=#\"'“”„‘’ \t\u00A0\uFEFF\u200B\u2028\r\n\0,:\\é漢😀",
  ...["\n_MEMBER_ ", "\n  _MEMBER_", "\n_SESSION_", "\n```", "\r\n", "{{", "}}", "\uD83D"],
  ...[" alias=", " role=", " sessionid=", " acess=", "access", "read", "x"],
  ...["\n_DEFAULTS_ ", "\n_DEFAULT_", " check=", " chek=", " reviewer=", " protect=", "{", "}"],
];
const junk = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: "max" })
  .map((pieces) => pieces.join(""));
const value = fc.string({ unit: fc.constantFrom(..."ab=#\"'”’ \t\u00A0\\{}é😀-"), maxLength: 8 })
  .filter((text) => !/(?=.*")(?=.*').*”/.test(text));

const gap = fc.constantFrom(" ", "\t", "\u00A0", "   ");
const pair = (key: string) =>
  fc.tuple(
    gap,
    fc.constantFrom(key, key.toUpperCase()),
    fc.constantFrom("=", " = ", "= "),
    fc.constantFrom("", "v", '""', '"a b"', "'a # b'", "“a b”", '"C:\\w\\"', "{{ x }}"),
  ).map((parts) => parts.join(""));
const memberLine = fc.tuple(
  fc.shuffledSubarray(["alias", "model", "sessionid", "role"])
    .chain((keys) => fc.tuple(...keys.map(pair))),
  fc.constantFrom("", " ", " # sessionid=old"),
).map(([pairs, end]) => `_MEMBER_${pairs.join("")}${end}`);
const typedFile = fc.tuple(
  fc.constantFrom("", "\uFEFF"),
  memberLine,
  fc.array(
    fc.oneof(
      memberLine,
      fc.constantFrom("", "_DEFAULTS_ sessiondir=d model=m", "Notes 漢😀", "# sessionid=x"),
    ),
  ),
  fc.constantFrom("\n", "\r\n"),
).map(([bom, first, rest, lineEnd]) => bom + [first, ...rest].join(lineEnd));

const valuesOf = (member: Member) => Object.fromEntries(member.pairs.map((p) => [p.key, p.value]));

Deno.test("any text gives diagnostics that lie within one of its lines", () => {
  fc.assert(
    fc.property(junk, (text) => {
      const locate = locator(text);
      const { diagnostics } = parseTeamfile(text);
      for (const { span } of diagnostics) {
        assert.ok(0 <= span.start && span.start <= span.end && span.end <= text.length);
        assert.doesNotMatch(text.slice(span.start, span.end), /[\r\n]/);
        const frame = frameOf(text, span, locate(span.start).lineStart);
        assert.doesNotMatch(Object.values(frame).join(""), /\p{Cc}/u);
      }
      const lineEnds = (text: string) => text.match(/[\r\n]/g);
      assert.deepEqual(lineEnds(applyFixes(text, diagnostics).text), lineEnds(text));
    }),
    RUNS,
  );
});

Deno.test("a written member reads back as it was given", () => {
  fc.assert(
    fc.property(fc.record({ alias: value, role: value, model: value }), (pairs) => {
      assert.deepEqual(valuesOf(parseTeamfile(formatMember(pairs)).members[0]), { ...pairs });
    }),
    RUNS,
  );
});

Deno.test("write-back changes nothing but its own pair", () => {
  const key = fc.constantFrom("sessionid", "sessiondir");
  fc.assert(
    fc.property(typedFile, fc.nat(), key, value, (text, pick, key, value) => {
      const { members } = parseTeamfile(text);
      const index = pick % members.length;
      const edited = setPairs(text, members[index], { [key]: value });
      const after = parseTeamfile(edited).members[index];
      assert.deepEqual(valuesOf(after), { ...valuesOf(members[index]), [key]: value });

      const [old, now] = [members[index], after].map((m) => m.pairs.find((p) => p.key === key));
      assert.ok(now);
      const [start, end] = old
        ? [now.valueSpan.start, now.valueSpan.end]
        : [now.span.start - 1, now.span.end];
      const was = old ? text.slice(old.valueSpan.start, old.valueSpan.end) : "";
      assert.equal(edited.slice(0, start) + was + edited.slice(end), text);
    }),
    RUNS,
  );
});

Deno.test("removing a pair keeps the other pairs and lines", () => {
  fc.assert(
    fc.property(typedFile, (text) => {
      const [member] = parseTeamfile(text).members;
      const edited = removePairs(text, member, ["sessionid"]);
      const [after] = parseTeamfile(edited).members;
      const { sessionid: _, ...others } = valuesOf(member);
      assert.deepEqual(valuesOf(after), others);
      assert.equal(edited.slice(after.span.end), text.slice(member.span.end));
    }),
    RUNS,
  );
});

Deno.test("a default means what the same pair would on each line that lacks it", () => {
  const pairs = fc.record({
    provider: fc.constantFrom("", "mock", "Codex"),
    model: value,
    sessiondir: value,
    check: value,
    access: fc.constantFrom("", "read", "full", "nonsense"),
    rounds: fc.constantFrom("", "2", "0"),
    protect: fc.constantFrom("", "a/**,b", "/etc"),
    reviewer: fc.constantFrom("", "Other", "Nobody"),
    worktree: fc.constantFrom("", "yes", "no"),
  }, { requiredKeys: [] });
  const meaning = (...lines: string[]) => {
    const file = parseTeamfile([...lines, "_MEMBER_ alias=Other provider=mock"].join("\n"));
    const { span: _, pairs: __, inherited: ___, ...fields } = file.members[0];
    return { ...fields, stopped: blockingError(file, file.members[0]) !== undefined };
  };
  fc.assert(
    fc.property(pairs, pairs, fc.boolean(), (defaults, own, below) => {
      const lines = [formatDefaults(defaults), formatMember({ alias: "A", ...own })];
      assert.deepEqual(
        meaning(...below ? lines.reverse() : lines),
        meaning(formatMember({ alias: "A", ...defaults, ...own })),
      );
    }),
    RUNS,
  );
});

Deno.test("after any one slip in a guard's key or in _DEFAULTS_, no work runs unguarded", () => {
  const slips = (word: string) =>
    [...word].flatMap((letter, at) => {
      const [before, after] = [word.slice(0, at), word.slice(at + 1)];
      const swapped = after.slice(0, 1) + letter + after.slice(1);
      return [after, `x${after}`, `x${letter}${after}`, swapped].map((rest) => before + rest);
    });
  const lines = ["check", "reviewer", "protect"].flatMap((key) => [
    ...slips(key).map((typed) => `_DEFAULTS_ ${typed}=B`),
    ...slips("_DEFAULTS_").map((typed) => `${typed} ${key}=B`),
  ]);
  const unguarded = lines.filter((line) => {
    const file = parseTeamfile(`${line}\n_MEMBER_ alias=A provider=p\n_MEMBER_ alias=B provider=p`);
    const [member] = file.members;
    return !(member.check ?? member.reviewer ?? member.protect[0] ?? blockingError(file, member));
  });
  assert.deepEqual(unguarded, []);
});
