import type { Program } from "../operations/mod.ts";

const ENTRY = new URL("../../../cli/main.ts", import.meta.url);

/**
 * The members of a team that a script starts still run `lmctl …` commands, and the script's
 * supervisor has to answer them. So it puts the program of this checkout on their PATH, and loads
 * that same program's code for command lines when a member first makes such a call.
 */
export const PROGRAM: Program = {
  entry: ENTRY.href,
  loadCommands: () => import(new URL("./delegation/server.ts", ENTRY).href),
};
