import { LmctlError } from "../../team/error.ts";
import { type Steered, steerMember } from "../../team/talk/member/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { addressIn } from "../arguments.ts";
import { defineCommand, JSON_FLAG, waitFlag } from "../command.ts";
import { printJson } from "../output/channel.ts";

const DELIVERED: Record<Steered["route"], string> = {
  next_step: "at its next step",
  interrupt: "after interrupting its step",
  after_turn: "as a further message in the same turn",
  next_turn: "with its next turn",
};

const QUEUED: Record<Steered["route"], string> = {
  next_step: "it will see the text at its next step",
  interrupt: "its step is being interrupted, and it will go on with the text",
  after_turn: "its provider can't be steered, so the text follows as soon as this turn ends",
  next_turn: "its turn ended first, so the text comes with its next message",
};

export default defineCommand({
  usage: 'MEMBER "TEXT"',
  about: "The member sees the text at its next step or, if its provider can't do that, as soon " +
    "as the turn ends. Its caller gets one reply. MEMBER can be a task's id.",
  examples: [
    'lmctl steer Coder "Leave the public API as it is"',
    'lmctl steer team.lmctl:Coder "Stop, that is the wrong branch" --now',
  ],
  flags: {
    "now": { help: "Interrupt the step that it is in, and go on with the text" },
    "wait": waitFlag("Wait until the model has the text"),
    "prompt-file": { value: "FILE", help: "Take the text from a file, or with - from stdin" },
    "json": JSON_FLAG,
  },
  arity: [1, 3],
  async run(args, { channel, caller: open }): Promise<void> {
    const words = [...args.positionals];
    const file = args.text("prompt-file");
    if (file === undefined && words.length < 2) {
      throw new LmctlError("usage", "There is no text to send");
    }
    if (file !== undefined && words.length > 2) {
      throw new LmctlError("usage", "Give the text or --prompt-file, not both");
    }
    const request = { now: args.has("now"), waitMs: args.duration("wait") };
    const text = file === undefined ? words.pop() ?? "" : await channel.read(file);
    const caller = await open();
    const { member } = resolveAddress(caller, addressIn(words));
    const steered = await steerMember(caller, member, { ...request, text });
    if (args.has("json")) return printJson(channel, steered);
    const { alias, status, route } = steered;
    channel.out(
      status === "delivered"
        ? `Delivered to ${alias} ${DELIVERED[route]}`
        : `Queued for ${alias}: ${QUEUED[route]}`,
    );
  },
});
