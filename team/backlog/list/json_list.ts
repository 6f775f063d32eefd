/** Tasks as JSON: a list of strings or objects, such lists under names, or one object a line. */
import { reasonOf } from "../../error.ts";
import { isObject, parseJson } from "../../json.ts";
import { recordItem } from "./fields.ts";
import { type ListItem, refuse } from "./list_item.ts";

const LISTS = ["issues", "items", "userStories", "stories", "features", "todos"];
const SYNTAX = "JSON takes straight double quotes, no comments, and no comma before ] or }";

export function jsonItems(text: string, source: string, line = ""): ListItem[] {
  const lines = text.trim().includes("\n") ? text.split("\n") : [];
  if (parseJson(lines.find((each) => each.trim()) ?? "").value !== undefined) {
    return lines.flatMap((one, n) => one.trim() ? jsonItems(one, source, `, line ${n + 1}`) : []);
  }
  try {
    return itemsIn(JSON.parse(text), source, line);
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw thrown;
    const said = reasonOf(thrown).replace(/[\s\p{Cc}]+/gu, " ");
    refuse(source + line, `it isn't valid JSON (${said})`, SYNTAX);
  }
}

function itemsIn(value: unknown, source: string, at: string): ListItem[] {
  const top = isObject(value) ? value : {};
  const name = ["tasks", ..."title" in top ? [] : LISTS].find((name) => name in top);
  if (name && !Array.isArray(top[name])) refuse(source, `"${name}" must be a list, in [ ]`);
  const tags = Object.keys(top).filter((tag) => !name && isObject(top[tag]) && "tasks" in top[tag]);
  if (tags[0]) return tags.flatMap((tag) => itemsIn(top[tag], source, `, ${tag}`).map(inTag(tag)));
  return [name ? top[name] : value].flat().map((each, index) => {
    const place = at && each === value ? at : `${at}, task ${index + 1}`;
    const record = typeof each === "string" ? { title: each } : each;
    if (!isObject(record)) refuse(source + place, "a task must be a string or an object");
    return recordItem(record, place.slice(", ".length), source + place);
  });
}

/** Each of Task Master's tags is a list that counts from 1, and the first is called master. */
function inTag(tag: string): (item: ListItem) => ListItem {
  const of = (id: string): string => tag === "master" ? id : `${tag}-${id}`;
  return (i) => i.id ? { ...i, id: of(i.id), key: `id:${of(i.id)}`, needs: i.needs?.map(of) } : i;
}
