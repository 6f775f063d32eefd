import { closest } from "../../grammar/suggest.ts";
import { LmctlError } from "../../team/error.ts";
import { attach, chatForReply, checkText, type ReplyRequest } from "../../team/talk/mail/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { splitTeamWords } from "../../team/members/teamfile/mod.ts";
import { after } from "../../team/time.ts";
import { addressIn, Arguments } from "../arguments.ts";
import { type Context, defineCommand, waitFlag } from "../command.ts";
import { withSessionAddress } from "../other_tools.ts";
import { type Channel, hasKeyboard, printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { CHECK_FLAGS, checksIn } from "./check_flags.ts";
import { CAP_FLAGS, capsIn, TIME_FLAGS, timeLimitsIn } from "./limits.ts";
import { type Message, MESSAGE_FLAGS, messageIn } from "./message_flags.ts";
import { OPERATOR_FLAGS, withOperatorFlags } from "./operator_flags.ts";
import { Progress } from "./progress.ts";
import { printReply } from "./reply.ts";

/** The flags of every command that ends in a chat. */
export const CHAT_FLAGS = {
  ...MESSAGE_FLAGS,
  "wait": waitFlag("Wait for a busy member, or for a usage limit to lift"),
  "detach": { help: "Print the message's id and return; `lmctl mail read` gets the reply" },
  ...CHECK_FLAGS,
  ...TIME_FLAGS,
  ...CAP_FLAGS,
  ...OPERATOR_FLAGS,
  "json": { help: "Print one JSON object a line" },
};

type ChatArguments = Arguments<keyof typeof CHAT_FLAGS>;

export default defineCommand({
  usage: 'MEMBER ["TEXT"]',
  about: "MEMBER is FILE:ALIAS, FILE ALIAS, or just ALIAS where there is one teamfile. " +
    "With no text, on a terminal, it opens a conversation.",
  examples: [
    'lmctl chat team.lmctl:Lead "Add retries to the payment client"',
    'git diff | lmctl chat Reviewer "Review this" --prompt-file - --wait',
    "lmctl chat Lead",
  ],
  flags: CHAT_FLAGS,
  arity: [1, 3],
  translate(argv): readonly string[] {
    return withDashedText(withSessionAddress(argv), ["help", ...Object.keys(this.flags)]);
  },
  async run(args, context): Promise<void> {
    const { channel } = context;
    const words = [...args.positionals];
    const mayLackText = args.has("prompt-file") || opensConversation(args, channel);
    const typed = endsInText(words, mayLackText, context) ? words.pop() : undefined;
    if (typed === undefined && !mayLackText) {
      throw new LmctlError("usage", "There is no text to send");
    }
    const options = { address: addressIn(words), ...chatOptionsIn(args) };
    const message = await messageIn(args, channel, typed);
    const caller = withOperatorFlags(await context.caller(), args);
    if (typed !== undefined || args.has("prompt-file")) {
      return showChat({ ...options, ...message }, chatView(args, channel, caller));
    }
    const { converse } = await import("../conversation/conversation.ts");
    await converse(caller, channel, { ...options, files: message.files });
  },
});

/** What the flags say of how a message is to be sent. */
export function chatOptionsIn(args: ChatArguments): Omit<ReplyRequest, "address" | "text"> {
  const waitMs = args.duration("wait");
  return { waitMs, ...timeLimitsIn(args), ...capsIn(args), ...checksIn(args) };
}

/** What the flags say of how a chat is to be shown. */
export function chatView(args: ChatArguments, channel: Channel, caller: Caller): ChatView {
  return { channel, caller, json: args.has("json"), detach: args.has("detach") };
}

function opensConversation(args: ChatArguments, channel: Channel): boolean {
  return hasKeyboard(channel) && Deno.stdout.isTerminal() &&
    !(args.has("json") || args.has("detach") || args.has("schema"));
}

/** Where the text may be left out, two words are `FILE ALIAS` only if the first is a teamfile. */
function endsInText(words: readonly string[], mayLackText: boolean, { cwd }: Context): boolean {
  if (words.length !== 2 || !mayLackText) return words.length > 1;
  return splitTeamWords({ cwd }, words.slice(0, 1)).aliases.length > 0;
}

/** In `chat Lead --version` the last word can only be the text, unless it is nearly a flag. */
function withDashedText(argv: readonly string[], flags: readonly string[]): readonly string[] {
  const member = argv.slice(0, -1);
  const name = argv.at(-1)?.match(/^--([\w-]+)/)?.[1];
  const lacksText = member.length === (/\.lmctl$/i.test(member[0] ?? "") ? 2 : 1) &&
    !member.some((word) => word.startsWith("-"));
  const isText = lacksText && name !== undefined && !flags.includes(name) && !closest(name, flags);
  return isText ? [...member, "--", ...argv.slice(-1)] : argv;
}

const PROVIDER_START_MS = 50;

export interface ChatView {
  channel: Channel;
  caller: Caller;
  json: boolean;
  detach?: boolean;
}

/** Runs a chat, and shows its progress and its end. */
export async function showChat(request: ReplyRequest & Message, view: ChatView): Promise<void> {
  const { channel, caller, json, detach } = view;
  checkText(request.text);
  using attached = await attach(caller, request.address, request.files);

  let noted: Promise<void> | undefined;
  const noteInput = (): Promise<void> => noted ??= noteUnreadInput(request, channel);
  if (detach) await noteInput();
  let announced = false;
  const announce = (name: string): void => {
    if (announced) return;
    announced = true;
    // Looking at stdin loads a slow module, so the provider is given time to start first.
    after(PROVIDER_START_MS, noteInput);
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
    text: attached.named(request.text),
    images: attached.images,
    readable: attached.readable,
    gone: channel.gone,
    unattended: detach || caller.notifyCommand !== undefined,
    watch(turn, activity): void {
      // The person is warned of each denial. A member gets its teammate's with the reply.
      if (!caller.turn || activity.type !== "denied") progress.watch(turn, activity);
    },
    accepted: announce,
    waiting(name, reason): void {
      channel.progress(labelled("notice", `waiting: ${reason.message}`));
      if (detach) announce(name);
    },
  }).finally(() => progress[Symbol.dispose]());

  await noteInput();
  if (result.status === "ok") return printReply(result, view);
  const { messageId: id, name } = result;
  if (json) printJson(channel, { status: "enqueued", path: "enqueued", id, message_id: name });
  else channel.out(`enqueued mailbox message ${id}`);
}

async function noteUnreadInput({ usedInput }: Message, channel: Channel): Promise<void> {
  if (usedInput || !await channel.hasInput()) return;
  channel.progress(labelled("notice", "stdin was not read; `--prompt-file -` sends it"));
}
