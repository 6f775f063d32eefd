import assert from "node:assert/strict";
import path, { join } from "node:path";
import * as fc from "fast-check";
import { denoArguments, permissionFlags } from "../../team/base/platform/deno_arguments.ts";
import { patchImports } from "../../scripts/build.ts";
import { asAscii, bundle } from "../../scripts/bundle.ts";
import { compileArguments } from "../../scripts/compile.ts";
import { plugin } from "../programs/plugins/support.ts";
import { ROOT, Sandbox, until } from "../support/sandbox.ts";
import { assertMainJob, deno, project } from "./support.ts";

const built = Deno.makeTempFileSync({ suffix: ".js" });
await bundle(built);
const CODE = Deno.readTextFileSync(built);
Deno.removeSync(built);

async function partLoader(box: Sandbox) {
  const loader = CODE.slice(0, CODE.indexOf("\n}\n", CODE.indexOf("  lazyPart =")) + 3);
  return (await import(box.write("loader.js", `${loader}export { require };`))).require;
}

Deno.test("the bundle runs a team and a plugin from a URL, with no checkout", async () => {
  await using box = project();
  const headers = { "content-type": "text/javascript" };
  await using server = Deno.serve(
    { hostname: "127.0.0.1", port: 0, onListen() {} },
    () => new Response(CODE, { headers }),
  );
  box.env.DENO_DIR = join(box.root, "cache");
  const args = denoArguments(`http://127.0.0.1:${server.addr.port}/lmctl.js`);

  box.write("own.ts", plugin("own"));
  const added = await box.spawn(Deno.execPath(), [...args, "plugin", "add", "own.ts", "-y"]).done;
  assert.equal(added.code, 0, added.stderr);
  box.edit("team.lmctl", /$/, "_MEMBER_ alias=Own provider=own\n");
  await assertMainJob(box, [Deno.execPath(), ...args]);
});

Deno.test("--version and --help load no Node built-in, and come from the code cache", async () => {
  await using box = new Sandbox();
  box.env.DENO_DIR = join(box.root, "cache");
  const run = (file: string, ...args: string[]) =>
    box.spawn(Deno.execPath(), ["run", "--no-config", "-RE", file, ...args], {
      env: { DENO_LOG: "deno::module_loader=debug" },
    }).done;
  const withoutBuiltIns = CODE.replace("await import(name)", "Deno.exit(9)")
    .replace("process.getBuiltinModule(name)", "Deno.exit(9)");
  const file = box.write("lmctl.js", withoutBuiltIns);
  assert.equal((await run(file, "--version")).code, 0);
  assert.equal((await run(file, "--help")).code, 0);
  // Deno fills the cache in the background, so a short run can end first.
  const isHit = async () => /code cache hit .*lmctl\.js/.test((await run(file, "--help")).stderr);
  await until("the code cache is hit", isHit);
  assert.equal((await run(file, "lint")).code, 9);
});

Deno.test("a whole turn takes its built-ins without waking Node's process object", async () => {
  await using box = new Sandbox();
  assert.ok(CODE.includes("process.getBuiltinModule(name)"));
  const file = box.write(
    "lmctl.js",
    CODE.replace("process.getBuiltinModule(name)", "Deno.exit(9)"),
  );
  box.program("lmctl", [Deno.execPath(), ...denoArguments(file)]);
  await box.seed("team.lmctl", "_MEMBER_ alias=Lead provider=mock\n");
  assert.equal(await box.ok(["chat", "Lead", "!say quick"]), "quick");
});

Deno.test("the build fails if the bundler writes an import in a form that isn't patched", () => {
  const [own, library] = ["Promise.resolve().then(() => (init_a(), b))", 'import("npm:x@1")'];
  assert.equal(
    patchImports(`${own};${library}`, 1),
    `withBuiltIns(${own});importPart("npm:x@1")`,
  );
  assert.throws(() => patchImports(`${own};Promise.resolve().then(() => c)`, 2), /only 1 of 2/);
  assert.throws(() => patchImports(`${own};import('npm:x@1')`, 1), /import\('npm:x@1'/);
  assert.throws(() => patchImports(`${own};import("./syntax.ts")`, 1), /syntax\.ts/);
});

Deno.test("each package in the bundle exports what it does when imported", async () => {
  await using box = new Sandbox();
  const parts = Object.keys(JSON.parse(CODE.match(/^ +const parts = (.*);$/m)![1]));
  const packages = parts.filter((name) => name.startsWith("npm:"));
  assert.ok(packages.some((name) => name.includes("genai-prices")));
  const loadPart = await partLoader(box);
  for (const name of packages) {
    // Deno adds names of its own to a CommonJS package.
    const exported = Object.keys(await import(name)).filter((key) =>
      !/^(default|module\.exports)$/.test(key)
    );
    assert.deepEqual(exported.filter((key) => !(key in loadPart(name))), [], name);
  }
});

Deno.test("the bundle's own node:path answers as the built-in one does", async () => {
  await using box = new Sandbox();
  const own = (await partLoader(box))("node:path");
  const piece = fc.constantFrom("/", "/", "a", "ab", ".", "..", ".md", "\\", " ", "é");
  const anyPath = fc.array(piece, { maxLength: 7 }).map((pieces) => pieces.join(""));
  const holds = fc.property(anyPath, anyPath, (a, b) => {
    for (const name of ["dirname", "basename", "extname", "isAbsolute"]) {
      assert.equal(own[name](a), path[name](a), name);
    }
    for (const name of ["join", "resolve", "relative"]) {
      assert.equal(own[name](a, b), path[name](a, b), name);
    }
    assert.equal(own.basename(a, ".md"), path.basename(a, ".md"));
  });
  fc.assert(holds, { seed: 1, numRuns: 3000 });
  assert.deepEqual([own.sep, own.delimiter], [path.sep, path.delimiter]);
});

Deno.test("escaping to ASCII changes no regular expression or raw template", () => {
  const source = "[/[“é]😀+/u.test('é😀😀'), /😀/.test('😀'), String.raw`\\d“${1}😀`, 'ü']";
  assert.match(asAscii(source), /^[ -~]+$/);
  assert.deepEqual(eval(asAscii(source)), eval(source));
  assert.doesNotMatch(CODE, /[\x80-\uffff]/);
});

Deno.test("the bundle carries the licences of its packages, and of no test tool", () => {
  assert.match(CODE, /^\/\/ Licence of .*chevrotain@.*\n\/\/ \n\/\/ +Apache License/m);
  for (
    const name of [
      "lmctl",
      "@pydantic/genai-prices",
      "fastest-levenshtein",
      "toml-eslint-parser",
      "path-browserify",
    ]
  ) {
    assert.ok(CODE.includes(`\n// Licence of ${name}`), name);
  }
  assert.doesNotMatch(CODE, /Licence of .*(fast-check|playwright)/);
});

Deno.test("compiling embeds the bundle and nothing else", async () => {
  await using box = project();
  const args = compileArguments(box.write("dist/lmctl.js", CODE), box.path("lmctl"));
  // Deno stands in for the runtime that it would download: it lists the files, but makes no program.
  const env = { DENORT_BIN: Deno.execPath() };
  const said = await deno(args.filter((arg) => arg !== "-q"), { cwd: box.dir, env });
  const [, tree] = said.match(/Embedded Files\n(.*?)\nFiles:/s) ?? assert.fail(said);
  assert.deepEqual(tree.match(/(?<=── )\S+/g), ["lmctl.js"]);
});

Deno.test("the manual gives the shipped permissions, word for word", () => {
  const manual = Deno.readTextFileSync(join(ROOT, "docs", "reference", "install.md"));
  for (const flag of permissionFlags()) assert.ok(manual.includes(`${flag} `), flag);
});
