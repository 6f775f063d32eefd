import {
  attach,
  chatForReply,
  checkText,
  collectReply,
  readMessage,
  readSchema,
} from "../../talk/mail/mod.ts";
import { checksIn, RequestFlags, withAsk } from "./fields.ts";
import type { Operation } from "./operation.ts";
import type { ChatOptions } from "./options.ts";
import { type ChatResult, eventOf } from "./results.ts";

export interface ChatFields extends Omit<ChatOptions, "signal" | "attach" | "schema"> {
  member: string;
  text: string;
  /** The script reads them, so that a member attaches only what its sandbox lets it read. */
  files?: { name: string; base64: string }[];
  /** A JSON Schema, as text. */
  schema?: string;
}

export const chatOperation: Operation<ChatResult> = {
  async run(caller, request, { gone, hear }) {
    const [address, text] = [request.string("member") ?? "", request.string("text") ?? ""];
    checkText(text);
    const schemaText = request.string("schema");
    const schema = schemaText === undefined ? undefined : await readSchema(schemaText, "`schema`");
    const files = request.list("files").map((file) => ({
      name: file.string("name") ?? "",
      bytes: Uint8Array.fromBase64(file.string("base64") ?? ""),
    }));
    const flags = new RequestFlags(request);
    using attached = await attach(caller, address, files);
    const result = await chatForReply(withAsk(caller, request), {
      address,
      text: attached.named(text),
      images: attached.images,
      readable: attached.readable,
      schema,
      waitMs: flags.duration("wait"),
      timeoutMs: flags.timeLimit("timeout"),
      maxUsd: flags.dollars("budget"),
      ...checksIn(request),
      gone,
      watch: hear && ((turn, activity) => hear(eventOf(turn, activity, caller.turn))),
    });
    if (result.status === "enqueued") return { status: "enqueued", messageId: result.name };
    const { name: messageId, replyText, model, denied, totalCostUsd, round } = result;
    const { inputTokens, outputTokens, costUsd, costEstimated = false } = result.usage;
    const usage = { inputTokens, outputTokens, costUsd, costEstimated };
    return {
      ...{ status: "ok", messageId, replyText, model, usage, denied } as const,
      totalCostUsd: totalCostUsd ?? undefined,
      ...schema && { replyJson: JSON.parse(replyText) },
      ...round && { rounds: round.number },
    };
  },
  arrived(caller, result) {
    if (result.status === "ok") collectReply(caller, readMessage(caller, result.messageId).id);
  },
};
