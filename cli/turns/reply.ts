import { collectReply, type TurnReply } from "../../team/mail/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { type Channel, printJson } from "../output/channel.ts";

/** Prints a reply. Its sender stops being owed it only once it has really arrived. */
export async function printReply(
  reply: TurnReply,
  { channel, caller, json }: { channel: Channel; caller: Caller; json: boolean },
): Promise<void> {
  const { messageId, name, replyText, model = null, usage, denied } = reply;
  if (json) {
    printJson(channel, {
      status: "ok",
      message_id: name,
      replyText,
      model,
      usage: usageJson(usage),
      denied,
    });
  } else {
    channel.out(replyText.replace(/\n$/, ""));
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
