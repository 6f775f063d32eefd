import { listInboxes, namesOf } from "../../team/talk/inbox/mod.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { table } from "../output/layout.ts";
import { styled } from "../output/text.ts";
import { inboxJson } from "./view.ts";

export default defineCommand({
  usage: "",
  examples: ["lmctl team list"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, cwd, caller }): Promise<void> {
    const inboxes = listInboxes(await caller());
    if (args.has("json")) return printJson(channel, { teams: inboxes.map(inboxJson) });
    if (inboxes.length === 0) return channel.out("No teams.");
    const rows = inboxes.map((inbox) => [
      styled("dim", inbox.id),
      styled("bold", inbox.teamfile ? shortPath(inbox.teamfile, cwd) : inbox.name),
      `[${namesOf(inbox).join(", ")}]`,
      `${inbox.messages} msgs`,
    ]);
    printLines(channel, table(rows, [3]));
  },
});
