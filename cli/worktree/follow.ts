import { followWork } from "../../team/talk/member/mod.ts";
import { defineCommand } from "../command.ts";

/** What a worktree's hook runs after a person has committed there. */
export default defineCommand({
  usage: "FOLDER",
  examples: [],
  flags: {},
  arity: [1, 1],
  run: async (args, { caller }) => await followWork(await caller(), args.positionals[0]),
});
