import { join } from "node:path";
import { ifExists, LmctlError, onDisk } from "../../team/error.ts";
import { refuseBuiltInName, skeleton } from "../../team/programs/plugins/mod.ts";
import { NAME_RULE, PLUGIN_NAME } from "../../team/base/settings/mod.ts";
import { command } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export default defineCommand({
  usage: "NAME",
  about: "It writes ./NAME.ts, which passes `lmctl plugin test` as it is.",
  examples: ["lmctl plugin new acme"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  run(args, { channel, cwd }): void {
    const name = args.positionals[0].toLowerCase().replace(/^\.\/|\.ts$/g, "");
    if (!PLUGIN_NAME.test(name)) {
      throw new LmctlError("usage", `"${args.positionals[0]}" can't be a plugin's name`, {
        hint: `use ${NAME_RULE}`,
      });
    }
    refuseBuiltInName(name);
    const path = join(cwd, `${name}.ts`);
    onDisk(`write ${path}`, () => {
      if (ifExists(() => Deno.lstatSync(path))) throw new Error("it already exists");
      Deno.writeTextFileSync(path, skeleton(name), { createNew: true });
    });
    if (args.has("json")) return printJson(channel, { name, path });
    channel.out(path);
    channel.err(labelled("hint", `edit it, then run ${command("plugin", "test", `./${name}.ts`)}`));
  },
});
