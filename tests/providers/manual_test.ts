import assert from "node:assert/strict";
import { BUILT_IN } from "../../providers/load.ts";

const providers = await Promise.all(
  [...BUILT_IN].filter(([name]) => name !== "mock").map(async ([, load]) => (await load()).default),
);
const PAGE = Deno.readTextFileSync(new URL("../../docs/reference/providers.md", import.meta.url));
const TABLES = PAGE.match(/(^\|.*\n)+/gm).map((table) =>
  table.trim().split("\n")
    .map((row) => row.split("|").slice(1, -1).map((cell) => cell.trim().replaceAll("`", "")))
);
const yesOrNo = (has) => has ? "yes" : "no";

Deno.test("the manual's table says of each provider what it declares", () => {
  const [heading, , ...rows] = TABLES[0];
  const declared = providers.map((provider) => ({
    "Provider": provider.name,
    "effort=": provider.efforts === "any" ? "by model" : provider.efforts?.join(", ") ?? "no",
    "access=": provider.access.join(", "),
    "allow=": yesOrNo(provider.allow),
    "terminal": yesOrNo(provider.interactive),
    "tail, ls": yesOrNo(provider.transcript && provider.listSessions),
    "Run against": provider.testedVersion ?? "not run",
  }));
  const columns = Object.keys(declared[0]);
  assert.deepEqual(
    rows.map((row) => Object.fromEntries(columns.map((key) => [key, row[heading.indexOf(key)]]))),
    declared,
  );
});

Deno.test("the manual's table of live sessions says what each provider declares", () => {
  assert.deepEqual(
    TABLES[1].slice(2),
    providers.map(({ name, live, images, schema }) => [
      name,
      yesOrNo(live),
      live?.steer ? "at the next step" : "after the turn",
      yesOrNo(live?.approvals),
      yesOrNo(images),
      schema ? "native" : "in the message",
    ]),
  );
});

Deno.test("the manual's table of the sandbox says what each provider declares", () => {
  assert.deepEqual(
    TABLES[2].slice(2),
    providers.map(({ name, confines: { shell, files } = {} }) => [
      name,
      shell === "withheld" ? "by run" : shell ? "in its own shell" : "no",
      yesOrNo(files),
      yesOrNo(files === true),
    ]),
  );
});

Deno.test("a provider's tested version is the one that the real-CLI tests install", async () => {
  const pins = {};
  const folder = new URL("../real/support/clis/", import.meta.url);
  for (const { name } of Deno.readDirSync(folder)) {
    const recipes = Object.values(await import(new URL(name, folder).href));
    for (const recipe of recipes) pins[recipe.name] = recipe.version;
  }
  const tested = providers.filter(({ testedVersion }) => testedVersion);
  assert.deepEqual(Object.fromEntries(tested.map((p) => [p.name, p.testedVersion])), pins);
});
