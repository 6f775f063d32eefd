import assert from "node:assert/strict";
import { Arguments } from "../../cli/arguments.ts";

const FLAGS = {
  json: { help: "" },
  follow: { help: "", short: "f" },
  limit: { help: "", value: "N", short: "n" },
  check: { help: "", value: "CMD", repeats: true },
  wait: { help: "", value: "DURATION", optional: /^\d+s$/ },
};
const read = (...words: string[]) => new Arguments(words, FLAGS);

Deno.test("a flag's value may follow it or be joined to it, and short flags may share a dash", () => {
  for (
    const words of [["--limit", "5"], ["--limit=5"], ["-n", "5"], ["-n5"], ["-fn5"], ["-fn", "5"]]
  ) {
    const args = read("a", ...words, "b");
    assert.deepEqual([args.text("limit"), args.positionals], ["5", ["a", "b"]], words.join(" "));
    assert.equal(args.has("follow"), words[0].startsWith("-f"));
  }
  assert.deepEqual(read("--check=a=b", "--check", "- c").list("check"), ["a=b", "- c"]);
});

Deno.test("an optional value is taken only if it fits, and all that follows -- is text", () => {
  assert.equal(read("--wait", "5s").text("wait"), "5s");
  assert.deepEqual(read("--wait", "soon").positionals, ["soon"]);
  assert.deepEqual(read("-5", "---", "--", "--json", "--").positionals, [
    "-5",
    "---",
    "--json",
    "--",
  ]);
});

Deno.test("a flag that is misused is named in the error", () => {
  assert.throws(() => read("-n"), /-n needs N/);
  assert.throws(() => read("--limit", "--json"), /--limit needs N/);
  assert.throws(() => read("--json=1"), /--json takes no value/);
  assert.throws(() => read("-n1", "-n2"), /-n is given twice/);
  assert.throws(() => read("-fz"), /Unknown flag -fz/);
  assert.throws(() => read("--constructor"), /Unknown flag --constructor/);
});
