/** A chat that is lost while it waits is sent again by another process, just as it was first sent. */
import type { AskedChecks } from "../../base/policy/mod.ts";
import { messageOptionsJson, saveMessageOptionsJson, type Store } from "../../base/store/mod.ts";
import type { TurnRequest } from "../../turn/mod.ts";
import { readSchema } from "./reply_schema.ts";

export interface ChatOptions
  extends Pick<TurnRequest, "images" | "readable" | "schema" | "timeoutMs" | "idleTimeoutMs"> {
  checks?: AskedChecks;
}

export function keepOptions(store: Store, messageId: number, options: ChatOptions): void {
  const { checks, images, readable, schema, timeoutMs, idleTimeoutMs } = options;
  const kept = { checks, images, readable, schema: schema?.json, timeoutMs, idleTimeoutMs };
  // JSON has no Infinity, which is how a limit is turned off.
  const json = JSON.stringify(kept, (_, value) => value === Infinity ? Number.MAX_VALUE : value);
  saveMessageOptionsJson(store, messageId, json);
}

export async function keptOptions(store: Store, messageId: number): Promise<ChatOptions> {
  const { schema, ...options } = JSON.parse(messageOptionsJson(store, messageId) ?? "{}");
  return { ...options, schema: schema && await readSchema(JSON.stringify(schema), "its --schema") };
}
