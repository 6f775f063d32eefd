import { collectReply } from "../../team/mail/mod.ts";
import type { Caller } from "../../team/runtime/mod.ts";
import { messageName, type TurnUsage } from "../../team/store/mod.ts";
import { type Channel, printJson } from "../output/channel.ts";

/** What `chat`, `mail read` and `mail deliver` print of a finished turn. */
export interface Reply {
  messageId: number;
  replyText: string;
  model?: string | null;
  usage: { [Field in keyof TurnUsage]?: TurnUsage[Field] | null };
  denied: readonly string[];
}

/** Prints a reply. Its sender stops being owed it only once it has really arrived. */
export async function printReply(
  reply: Reply,
  { channel, caller, json }: { channel: Channel; caller: Caller; json: boolean },
): Promise<void> {
  const { messageId, replyText, model = null, usage, denied } = reply;
  if (json) {
    const message_id = messageName(messageId);
    printJson(channel, {
      status: "ok",
      message_id,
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
export function usageJson(usage: Reply["usage"]): object {
  return {
    inputTokens: usage.inputTokens ?? null,
    outputTokens: usage.outputTokens ?? null,
    cacheReadTokens: usage.cacheReadTokens ?? null,
    cacheWriteTokens: usage.cacheWriteTokens ?? null,
    costUsd: usage.costUsd ?? null,
    costEstimated: usage.costEstimated ?? false,
  };
}
