import { resolve } from "node:path";
import { expandHome } from "../../team/home.ts";
import { findTeamfile } from "../../team/teamfile/address.ts";
import { cloneTeamfile } from "../../team/teamfile/clone.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

export default defineCommand({
  usage: "FROM TO",
  about: "TO is a new file, or a folder. It prints the copy's path.",
  examples: ["lmctl clone team.lmctl ../shop/"],
  flags: { json: JSON_FLAG },
  arity: [2, 2],
  run(args, { channel, cwd }): void {
    const [from, to] = args.positionals;
    const target = resolve(cwd, expandHome(to)) + (to.endsWith("/") ? "/" : "");
    const path = cloneTeamfile(findTeamfile({ cwd }, from), target);
    if (args.has("json")) printJson(channel, { path });
    else channel.out(path);
  },
});
