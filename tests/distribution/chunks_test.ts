import assert from "node:assert/strict";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { cutIntoChunks } from "../../scripts/chunks.ts";
import { deno } from "../../scripts/deno.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const FILES = {
  "cli/main.ts": `import { log } from "../log.ts";
globalThis.run = async () => {
  log.push((await import("./turns/chat.ts")).chat());
  log.push((await import("./later.ts")).later());
  return log;
};`,
  "log.ts": "export const log = [];",
  "mod.ts": `export * from "./counter.ts"; export * from "./other.ts";`,
  "counter.ts": `import { log } from "./log.ts";
let count = log.push("counter starts");
export function read() { return count; }
export function add() { count += 10; }
export function script() { return \`\nfunction read() {} // only later\`; }`,
  "other.ts": `import { log } from "./log.ts"; export const other = log.push("other starts");`,
  "cli/turns/chat.ts": `import { read } from "../../mod.ts"; export const chat = () => read();`,
  "cli/later.ts": `import { add, other, read, script } from "../mod.ts";
const twice = other * 2;
export const later = () => (add(), [read(), twice, script().length]);`,
};

Deno.test("chunks run each file's top level once, in order, and only when it is needed", async () => {
  await using box = new Sandbox();
  for (const [path, text] of Object.entries(FILES)) box.write(path, text);
  const bundled = await deno(["bundle", "-q", "--format=cjs", box.path("cli/main.ts")]);
  const program = bundled.replace(/^\/\/ \S*?(?=(cli\/\S+|\w+\.ts)$)/gm, "// ");
  const loader = "var loadChunk = (name) => import(`./${name}.js`);\n";
  const chunks = cutIntoChunks(loader + program, (name) => `./${name}.js`);
  for (const [name, code] of chunks) box.write(`out/${name}.js`, code);

  await import(box.path("out/start.js"));
  assert.deepEqual(await globalThis.run(), ["counter starts", 1, "other starts", [11, 6, 33]]);
  assert.doesNotMatch(chunks.get("chat"), /only later|other starts/);
});

Deno.test("a chat on the install loads few chunks, and of Node only SQLite", async () => {
  await using box = new Sandbox();
  box.link("claude", join(ROOT, "bench/support/claude.sh"));
  await box.git(["init"]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=claude\n");
  await box.ok(["health"]);
  // Deno's cache shows what was compiled.
  box.env.DENO_DIR = join(box.root, "deno");
  assert.equal(await box.ok(["chat", "Lead", "hello"]), "re: hello");
  using cache = new DatabaseSync(join(box.env.DENO_DIR, "v8_code_cache_v2"));
  const loaded = cache.prepare("SELECT specifier FROM codecache").all()
    .flatMap(({ specifier }) => specifier.match(/^node:.*|(?<=\/\w{16}-)\w+(?=\.js$)/) ?? [])
    // A chat that lasts a second loads Node's timers too.
    .filter((name) => name !== "node:timers");
  assert.deepEqual(loaded.sort(), ["chat", "node:sqlite", "settings", "store"]);
});
