import { resolve } from "node:path";
import { expandHome } from "../../team/home.ts";
import { findTeamfile } from "../../team/teamfile/address.ts";
import { cloneTeamfile } from "../../team/teamfile/clone.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export default defineCommand({
  usage: "FROM TO",
  about: "TO is a new file, or a folder. It prints the copy's path.",
  examples: ["lmctl clone team.lmctl ../shop/"],
  flags: { json: JSON_FLAG },
  arity: [2, 2],
  run(args, { channel, cwd }): void {
    const [from, to] = args.positionals;
    const target = resolve(cwd, expandHome(to)) + (to.endsWith("/") ? "/" : "");
    const { path, stayed } = cloneTeamfile(findTeamfile({ cwd }, from), target);
    for (const { alias, sessionDir } of stayed) {
      const where = `${sessionDir}, inside the old folder; change its sessiondir= to move it`;
      channel.err(labelled("warning", `[${alias}] still runs in ${where}`));
    }
    if (args.has("json")) printJson(channel, { path });
    else channel.out(path);
  },
});
