import assert from "node:assert/strict";
import { stripVTControlCharacters } from "node:util";
import * as fc from "fast-check";
import { OutputFilter } from "../../team/programs/process/shell_output.ts";
import { Driver } from "./driver.ts";

/** Prints more than a pipe holds, and then exits with its argument. */
const LONG = 'i=0; while [ $i -lt 30000 ]; do echo "line $i"; i=$((i+1)); done; exit $1\n';

Deno.test("a failure in any part of a pipeline fails, and sound pipelines still pass", async () => {
  await using box = await Driver.with({ "long.sh": LONG });
  for (const name of ["tail", "yes", "tr"]) box.link(name);
  const expected = {
    "sh long.sh 3 | tail -2": 3,
    "sh long.sh 0 | tail -2": 0,
    "(cd . && sh long.sh 3 2>&1 | cat | tail -2) && echo on": 3,
    "sh long.sh 3 | head -1": 3,
    "sh long.sh 0 | head -1 && exit 7": 7,
    "(sh long.sh 0) | head -1": 0,
    "sh long.sh 0 2>&1 |\n grep -q 'line 1'": 0,
    "sh long.sh 0 | grep -q absent": 1,
    "sh long.sh 3 | tail -1 || true": 0,
    "set +o pipefail; sh long.sh 3 | tail -1": 0,
    "yes | head -1": 0,
    "yes | head -1 && false": 1,
    "yes | sh -c 'read a; exit 4' | cat": 4,
    "cat /dev/urandom | LC_ALL=C tr -dc a-z | head -c 8": 0,
    'key=$(tr -dc a-z </dev/urandom | head -c 8) && test -n "$key"': 0,
    "! sh long.sh 3 | grep -q line": 1,
    "! grep absent long.sh | grep .": 0,
    "if sh long.sh 3 | grep -q line; then exit 5; fi": 5,
    "sh long.sh 3 | grep -q line && exit 6 || exit 0": 6,
    "printf 'a\\nb\\n' | while read x; do grep -q i long.sh; test $x = a || exit 8; done": 8,
    "for x in 1; do sh long.sh 0; done | head -1": 0,
    "case head in a|head ) exit 9;; esac": 9,
    "test \"$(echo 'a | head')\" = 'a | head' # it's | head": 0,
    "cat <<END | grep -qx 'a | head'\na | head\nEND": 0,
  };
  const results = await box.shell(Object.keys(expected).map((command) => ({ command })));
  const codes = Object.keys(expected).map((command, at) => [command, results[at].exitCode]);
  assert.deepEqual(Object.fromEntries(codes), expected);
});

Deno.test("a command with a pipe prints what it printed under /bin/sh", async () => {
  await using box = await Driver.with();
  const command = "echo 'a\\tb' {1,2} | cat; echo -n c; echo d";
  const { stdout } = await box.spawn("/bin/sh", ["-c", command]).done;
  assert.equal((await box.shell([{ command }]))[0].output, stdout.trimEnd());
});

Deno.test("a log keeps the start and the end of a huge output, and every cut is marked", async () => {
  await using box = await Driver.with();
  box.link("seq");
  const [huge, long] = await box.shell([
    { command: "seq 3000000", log: box.path("huge.log") },
    { command: "seq 1000000", log: box.path("long.log") },
  ]);
  const numbers = (count) => Array.from({ length: count }, (_, at) => `${at + 1}\n`).join("");
  assert.ok(box.read("long.log") === numbers(1_000_000));
  const all = numbers(3_000_000);
  const mark = `[${all.length - 1e7} bytes are cut here: a log keeps the first and the last 5 MB]`;
  assert.ok(box.read("huge.log") === `${all.slice(0, 5e6)}\n${mark}\n${all.slice(-5e6)}`);
  assert.equal(Deno.statSync(box.path("huge.log")).mode & 0o777, 0o600);
  assert.match(huge.output, /^\[the start of the output is cut\]\n[\d\n]{7000,}\n3000000$/);
  assert.ok(long.output.length <= 8000);
});

Deno.test("secrets are blanked in the log and the output", async () => {
  await using box = await Driver.with();
  box.env.MY_TOKEN = "made-up-token-value";
  const [{ output }] = await box.shell([{
    command: "printf made-up-; sleep 0.1; echo token-value from-a-copied-file",
    secrets: { DB: "from-a-copied-file" },
    log: box.path("log"),
  }]);
  assert.equal(output, "[MY_TOKEN] [DB]");
  assert.equal(box.read("log"), "[MY_TOKEN] [DB]\n");
});

Deno.test("what is blanked doesn't depend on where the pieces of output end", () => {
  const secrets = [["LONG", "abcab-abc"], ["LINES", "c\nab"], ["SHORT", "abcab"]];
  const words = fc.constantFrom("abcab", "-abc", "ab", "c", "\n", "\x1b[1;31m", "\x1b[0m", " ");
  fc.assert(
    fc.property(fc.array(words, { maxLength: 30 }), fc.integer({ min: 1, max: 9 }), (all, size) => {
      const text = all.join("");
      const filter = new OutputFilter(secrets, stripVTControlCharacters);
      const pieces = text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
      const shown = pieces.map((piece) => filter.pass(piece)).join("") + filter.pass("", true);
      const name = (found) => `[${secrets.find(([, value]) => value === found)[0]}]`;
      assert.equal(shown, stripVTControlCharacters(text).replace(/abcab-abc|c\nab|abcab/g, name));
    }),
    { seed: 1, numRuns: 2000 },
  );
});
