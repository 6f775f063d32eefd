import { join } from "node:path";
import { assertUnusable, conformance } from "./conformance.ts";

/** What lmctl leaves on this machine is in the project's own home, which the suite looks at itself. */
const test = conformance("local", () =>
  Promise.resolve({
    kind: "local",
    programs: {},
    leftovers: () => Promise.resolve([]),
    records: () => Promise.resolve(""),
    filesWith: () => Promise.resolve([]),
    [Symbol.asyncDispose]: () => Promise.resolve(),
  }));

test("a missing bubblewrap is named", async (box) => {
  Deno.removeSync(join(box.bin, "bwrap"));
  await assertUnusable(box, /bubblewrap/);
});
