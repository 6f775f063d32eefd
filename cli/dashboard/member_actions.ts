/** What a person can do to a member. The work belongs to the relay, not to the request. */
import { DEFAULT_ASK_MS } from "../../team/turn/ask/mod.ts";
import { bodyOf, chat, readMessage } from "../../team/talk/mail/mod.ts";
import {
  findMemberToStop,
  refreshMember,
  steerMember,
  stopMember,
} from "../../team/talk/member/mod.ts";
import { resolveAddress } from "../../team/members/teamfile/mod.ts";
import { refreshJson } from "../turns/refresh.ts";
import { type PageRequest, required } from "./request.ts";

/** Answers once the turn starts: a browser keeps only six connections to a server. */
export async function postChat({ caller, query, request }: PageRequest): Promise<object> {
  const address = required(query, "member");
  const text = await bodyOf(request);
  const started = Promise.withResolvers<{ status: "accepted"; messageId: number }>();
  const accepted = (messageId: number): void => started.resolve({ status: "accepted", messageId });
  // A person is at the page, so the member may wait for an answer or an approval.
  const attended = { ...caller, askMs: DEFAULT_ASK_MS };
  const ended = caller.runtime.track(chat(attended, { address, text, accepted }));
  const { status, messageId } = await Promise.race([started.promise, ended]);
  const { name, turnId } = readMessage(caller, String(messageId));
  return { status, message_id: name, turnId };
}

export async function postSteer({ caller, query, request }: PageRequest): Promise<object> {
  const { member } = resolveAddress(caller, required(query, "member"));
  return caller.runtime.track(steerMember(caller, member, { text: await bodyOf(request) }));
}

export async function postStop({ caller, query }: PageRequest): Promise<object> {
  const member = findMemberToStop(caller, required(query, "member"));
  const stopped = await caller.runtime.track(stopMember(caller, member));
  return { alias: member.alias, stopped };
}

export async function postRefresh({ caller, query }: PageRequest): Promise<object> {
  return refreshJson(await caller.runtime.track(refreshMember(caller, required(query, "member"))));
}
