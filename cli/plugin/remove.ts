import { removePlugin } from "../../team/programs/plugins/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { refuseInTurn } from "./consent.ts";

export default defineCommand({
  usage: "NAME",
  about: "Its command is no longer approved. Its sessions stay, and resume if it is added again.",
  examples: ["lmctl plugin remove acme"],
  flags: { json: JSON_FLAG },
  arity: [1, 1],
  run(args, context): void {
    refuseInTurn(context, "remove");
    const name = args.positionals[0].toLowerCase();
    removePlugin(name);
    if (args.has("json")) printJson(context.channel, { name, removed: true });
    else context.channel.out(`Removed ${name}`);
  },
});
