import { resolve } from "node:path";
import { expandHome } from "../../team/base/platform/mod.ts";
import { cloneTeamfile, findTeamfile } from "../../team/members/teamfile/mod.ts";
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
    if (!/\.lmctl$/i.test(path)) {
      const why = "so commands find it only by name; for a folder, end TO with /";
      channel.err(labelled("warning", `the copy's name doesn't end in .lmctl, ${why}`));
    }
    if (args.has("json")) printJson(channel, { path });
    else channel.out(path);
  },
});
