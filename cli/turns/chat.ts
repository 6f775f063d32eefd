import { closest } from "../../grammar/suggest.ts";
import { LmctlError } from "../../team/error.ts";
import { chatForReply, type ReplyRequest } from "../../team/mail/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, waitFlag } from "../command.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { CHECK_FLAGS, checksIn } from "./check_flags.ts";
import { CAP_FLAGS, capsIn, TIME_FLAGS, timeLimitsIn } from "./limits.ts";
import { OPERATOR_FLAGS, withOperatorFlags } from "./operator_flags.ts";
import { Progress } from "./progress.ts";
import { printReply } from "./reply.ts";

export default defineCommand({
  usage: 'MEMBER "TEXT"',
  about: "MEMBER is FILE:ALIAS, FILE ALIAS, or just ALIAS where there is one teamfile.",
  examples: [
    'lmctl chat team.lmctl:Lead "Add retries to the payment client"',
    "git diff | lmctl chat Reviewer --prompt-file - --wait",
  ],
  flags: {
    "prompt-file": { value: "FILE", help: "Take the text from a file, or with - from stdin" },
    "wait": waitFlag("Wait for a busy member, or for a usage limit to lift"),
    "detach": { help: "Print the message's id and return; `lmctl mail read` gets the reply" },
    ...CHECK_FLAGS,
    ...TIME_FLAGS,
    ...CAP_FLAGS,
    ...OPERATOR_FLAGS,
    "json": { help: "Print one JSON object a line" },
  },
  arity: [1, 3],
  translate(argv): readonly string[] {
    return withDashedText(argv, ["help", ...Object.keys(this.flags)]);
  },
  async run(args, context): Promise<void> {
    const { channel } = context;
    const words = [...args.positionals];
    const file = args.text("prompt-file");
    if (file === undefined && words.length < 2) {
      throw new LmctlError("usage", "There is no text to send");
    }
    if (file !== undefined && words.length > 2) {
      throw new LmctlError("usage", "Give the text or --prompt-file, not both");
    }
    const waitMs = args.duration("wait");
    const limits = { waitMs, ...timeLimitsIn(args), ...capsIn(args), ...checksIn(args) };
    const text = file === undefined ? words.pop() ?? "" : await channel.read(file);
    await showChat({ address: addressIn(words), text, ...limits }, {
      channel,
      caller: withOperatorFlags(await context.caller(), args),
      json: args.has("json"),
      detach: args.has("detach"),
    });
  },
});

/** In `chat Lead --version` the last word can only be the text, unless it is nearly a flag. */
function withDashedText(argv: readonly string[], flags: readonly string[]): readonly string[] {
  const member = argv.slice(0, -1);
  const name = argv.at(-1)?.match(/^--([\w-]+)/)?.[1];
  const lacksText = member.length === (/\.lmctl$/i.test(member[0] ?? "") ? 2 : 1) &&
    !member.some((word) => word.startsWith("-"));
  const isText = lacksText && name !== undefined && !flags.includes(name) && !closest(name, flags);
  return isText ? [...member, "--", ...argv.slice(-1)] : argv;
}

export interface ChatView {
  channel: Channel;
  caller: Caller;
  json: boolean;
  detach?: boolean;
}

/** Runs a chat, and shows its progress and its end. */
export async function showChat(request: ReplyRequest, view: ChatView): Promise<void> {
  const { channel, caller, json, detach } = view;
  let announced = false;
  const announce = (name: string): void => {
    if (announced) return;
    announced = true;
    if (json) printJson(channel, { status: "accepted", message_id: name });
    else if (detach) channel.out(name);
    else if (caller.turn) {
      channel.progress(`lmctl: if this is cut off, run \`lmctl mail read ${name} --wait\``);
    }
    if (detach) channel.release();
  };

  const progress = new Progress(channel);
  const result = await chatForReply(caller, {
    ...request,
    gone: channel.gone,
    unattended: detach || caller.notifyCommand !== undefined,
    watch: progress.watch,
    accepted: announce,
    waiting(name, reason): void {
      channel.progress(labelled("notice", `waiting: ${reason.message}`));
      if (detach) announce(name);
    },
  }).finally(() => progress[Symbol.dispose]());

  if (result.status === "ok") return printReply(result, view);
  const { messageId: id, name } = result;
  if (json) printJson(channel, { status: "enqueued", path: "enqueued", id, message_id: name });
  else channel.out(`enqueued mailbox message ${id}`);
}
