/** What a person can do from the page. The work belongs to the relay, not to the request. */
import { chat, checkSize, readMessage } from "../../team/mail/mod.ts";
import { refreshMember, stopMember } from "../../team/member/mod.ts";
import { resolveAddress } from "../../team/teamfile/mod.ts";
import { type PageRequest, required } from "./request.ts";

/** Answers once the turn starts: a browser keeps only six connections to a server. */
export async function postChat({ caller, query, request }: PageRequest): Promise<Response> {
  const address = required(query, "member");
  const text = await messageIn(request);
  const started = Promise.withResolvers<{ status: "accepted"; messageId: number }>();
  const accepted = (messageId: number): void => started.resolve({ status: "accepted", messageId });
  const ended = caller.runtime.track(chat(caller, { address, text, accepted }));
  const { status, messageId } = await Promise.race([started.promise, ended]);
  const { name, turnId } = readMessage(caller, String(messageId));
  return Response.json({ status, message_id: name, turnId }, { status: 202 });
}

export async function postStop({ caller, query }: PageRequest): Promise<Response> {
  const { member } = resolveAddress(caller, required(query, "member"));
  const stopped = await caller.runtime.track(stopMember(caller, member));
  return Response.json({ alias: member.alias, stopped });
}

export async function postRefresh({ caller, query }: PageRequest): Promise<Response> {
  const refreshed = refreshMember(caller, required(query, "member"));
  const { member, outcome: { sessionId, model = null } } = await caller.runtime.track(refreshed);
  const { alias, line: { sessionId: previousSessionId = null } } = member;
  return Response.json({ status: "ok", alias, sessionId, previousSessionId, model });
}

async function messageIn({ body }: Request): Promise<string> {
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    checkSize(size += chunk.length);
    chunks.push(chunk);
  }
  return new Blob(chunks).text();
}
