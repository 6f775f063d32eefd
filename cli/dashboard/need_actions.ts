/** What a person can do about the things that need them. */
import { answerAsk } from "../../team/turn/ask/mod.ts";
import { bodyOf, deliverMessage, findRelay } from "../../team/talk/mail/mod.ts";
import { dismissNeed } from "../../team/observe/mod.ts";
import type { Ask } from "../../team/programs/runtime/mod.ts";
import { type PageRequest, required } from "./request.ts";

export async function postAnswer({ caller, query, request }: PageRequest): Promise<Ask> {
  return answerAsk(caller, required(query, "ask"), { type: "answer", text: await bodyOf(request) });
}

export function postApprove({ caller, query }: PageRequest): Ask {
  const always = query.get("always") === "yes";
  return answerAsk(caller, required(query, "ask"), { type: "approve", always });
}

export async function postDeny({ caller, query, request }: PageRequest): Promise<Ask> {
  const reason = (await bodyOf(request)).trim() || undefined;
  return answerAsk(caller, required(query, "ask"), { type: "deny", reason });
}

export function postDismiss({ caller, query }: PageRequest): object {
  dismissNeed(caller, required(query, "need"));
  return { status: "ok" };
}

/** Like a message, it answers once the turn starts. */
export async function postDeliver({ caller, query }: PageRequest): Promise<object> {
  const started = Promise.withResolvers<unknown>();
  const options = { accepted: started.resolve, replyBack: findRelay()?.draining };
  const batches = deliverMessage(caller, required(query, "message"), options);
  const ended = caller.runtime.track(Array.fromAsync(batches));
  await Promise.race([started.promise, ended]);
  return { status: "accepted" };
}
