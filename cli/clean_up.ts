import { cleanUpAfter } from "../team/api/operations/mod.ts";
import { defineCommand } from "./command.ts";

/** What the watcher of an lmctl runs once that has died. */
export default defineCommand({
  usage: "LEFTOVERS",
  examples: [],
  flags: {},
  arity: [1, 1],
  run: (args) => cleanUpAfter(JSON.parse(args.positionals[0])),
});
