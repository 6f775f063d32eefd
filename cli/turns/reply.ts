import { collectReply, type TurnReply } from "../../team/talk/mail/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { excerpt } from "../../team/words.ts";
import { roundJson } from "../../team/work/mod.ts";
import { type Channel, printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";

export interface ReplyView {
  channel: Channel;
  caller: Caller;
  json: boolean;
}

/** Prints a reply. Its sender stops being owed it only once it has really arrived. */
export async function printReply(
  reply: TurnReply,
  { channel, caller, json }: ReplyView,
): Promise<void> {
  const { messageId, name, replyText, model = null, usage, denied, round } = reply;
  if (json) {
    printJson(channel, {
      status: "ok",
      message_id: name,
      replyText,
      ...round?.metSchema && { replyJson: JSON.parse(replyText) },
      model,
      usage: usageJson(usage),
      totalCostUsd: reply.totalCostUsd,
      denied,
      ...roundJson(round),
      fallback: reply.fallback,
    });
  } else {
    channel.out(replyText.replace(/\r?\n$/, ""));
    if (caller.turn && denied.length > 0) {
      channel.err(labelled("notice", `beyond its access: ${excerpt(denied.join("; "), 1000)}`));
    }
    if (round?.check || round?.review) channel.err(labelled("notice", describePass(round)));
  }
  if (await channel.flush()) collectReply(caller, messageId);
}

/** Usage with every field, and null for what isn't known. */
export function usageJson(usage: TurnReply["usage"]): object {
  return {
    inputTokens: usage.inputTokens ?? null,
    outputTokens: usage.outputTokens ?? null,
    cacheReadTokens: usage.cacheReadTokens ?? null,
    cacheWriteTokens: usage.cacheWriteTokens ?? null,
    costUsd: usage.costUsd ?? null,
    costEstimated: usage.costEstimated ?? false,
  };
}

/** Says what the work passed, such as "`deno test` passed, in round 2". */
export function describePass({ number, check, review }: NonNullable<TurnReply["round"]>): string {
  const passed = [check && `\`${check.command}\` passed`, review && `${review.reviewer} approved`];
  return `${passed.filter(Boolean).join(" and ") || "the work passed"}, in round ${number}`;
}
