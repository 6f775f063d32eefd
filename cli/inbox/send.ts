import { LmctlError } from "../../team/error.ts";
import {
  EVERYONE,
  findInbox,
  sendToInbox,
  SHELL_SENDER,
  splitNames,
} from "../../team/talk/inbox/mod.ts";
import { checkText } from "../../team/talk/mail/mod.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { TEAM_FLAG } from "./view.ts";

export default defineCommand({
  usage: '"TEXT" -t TEAM --to NAMES',
  about: "With - as the text, it is read from standard input.",
  examples: [
    'lmctl team send "Outline is up" -t docs-pass --to editor --from writer',
    "git log -3 | lmctl team send - -t team.lmctl --to all",
  ],
  flags: {
    "team": TEAM_FLAG,
    "to": { value: "NAMES", help: "Members, separated by commas, or all" },
    "from": { value: "NAME", help: `The sender. Default: ${SHELL_SENDER}, or in a turn, you` },
    "from-op": { value: "OP", help: "The flow op that it is from. In an op, that one" },
    "file": { value: "FILE", help: "Take the text from a file, or with - from stdin" },
    "json": JSON_FLAG,
  },
  arity: [0, 1],
  async run(args, { channel, caller: open }): Promise<void> {
    const [word] = args.positionals;
    if ((word === undefined) !== args.has("file")) {
      throw new LmctlError("usage", "Give either the text or --file");
    }
    if (!args.has("to")) throw new LmctlError("usage", "--to is missing: name members, or all");
    const file = word === "-" ? word : args.text("file");
    const content = file === undefined ? word : await channel.read(file);
    checkText(content);

    const caller = await open();
    const inbox = await findInbox(caller, args.text("team"));
    const message = sendToInbox(caller, inbox, {
      from: args.text("from"),
      to: splitNames(args.text("to") ?? ""),
      content,
      fromOp: args.text("from-op"),
    });
    const { id, from, to } = message;
    if (args.has("json")) return printJson(channel, { status: "ok", team: inbox.id, id, from, to });
    channel.out(`Sent to ${to.includes(EVERYONE) ? "all" : to.join(", ")} in '${inbox.name}'`);
  },
});
