/** Gets a member's question or approval from a command's progress display to the person's prompt. */
import type { Activity, Ask } from "../../team/programs/runtime/mod.ts";
import type { Channel } from "../output/channel.ts";

/** A request has opened, or has closed. */
export type RequestActivity = Extract<Activity, { ask: Ask }>;

/** Tells whether it will show the activity. */
type Prompt = (activity: RequestActivity) => boolean;

const prompts = new WeakMap<Channel, Prompt>();

/** Offers an activity to the channel's prompt, and tells whether that will show it. */
export function takenByPrompt(channel: Channel, activity: Activity): boolean {
  if (!("ask" in activity) || (activity.type === "asked" && !activity.ask.waiting)) return false;
  return prompts.get(channel)?.(activity) ?? false;
}

/** Sends a channel's requests to a prompt, until the result is disposed of. */
export function takeRequests(channel: Channel, prompt: Prompt): Disposable {
  prompts.set(channel, prompt);
  return { [Symbol.dispose]: () => void prompts.delete(channel) };
}
