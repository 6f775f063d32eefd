import { reasonOf } from "../../error.ts";
import { isObject, type JsonObject } from "../../json.ts";

/** How many characters may be scanned. Many unclosed braces would take quadratic time. */
const MOST_WORK = 20_000_000;

/** The last plan in a model's reply, whatever prose or fences surround it, or why there is none. */
export function planInReply(reply: string): JsonObject | string {
  let found: JsonObject | string = 'the reply holds no JSON object with "agents" and "ops"';
  let work = 0;
  let skipTo = 0;
  for (const { index } of reply.matchAll(/\{\s*"/g)) {
    if (index < skipTo) continue;
    const text = reply.slice(index, objectEnd(reply, index));
    if ((work += text.length) > MOST_WORK) break;
    if (!text.includes('"agents"') && !text.includes('"ops"')) continue;
    try {
      const json: unknown = JSON.parse(text);
      if (!isObject(json) || !("ops" in json || "agents" in json)) continue;
      [found, skipTo] = [json, index + text.length];
    } catch (thrown) {
      // A broken plan after a whole one is a correction of it, so the whole one mustn't run.
      found = `the plan isn't valid JSON: ${reasonOf(thrown).replace(/\s+/g, " ")}`;
    }
  }
  return found;
}

function objectEnd(text: string, start: number): number {
  let depth = 0;
  let quoted = false;
  for (let i = start; i < text.length; i++) {
    const char = text[i];
    if (quoted && char === "\\") i++;
    else if (char === '"') quoted = !quoted;
    else if (!quoted && char === "{") depth++;
    else if (!quoted && char === "}" && --depth === 0) return i + 1;
  }
  return text.length;
}
