/** Tasks as JSON: a list of strings or objects, that list under `tasks`, or one of them a line. */
import { closest } from "../../../grammar/suggest.ts";
import { reasonOf } from "../../error.ts";
import { isObject, type JsonObject, parseJson } from "../../json.ts";
import { type ListItem, unreadableList } from "./list_item.ts";

/** Markdown can begin with a bracket or a quote too: `[ ] Fix it`, `[a link](…)`, `{{title}}`. */
const JSON_START = /^(?:\{(?![{%])|\[\s*(?:[{"'“]|\/\/|\]\s*$|$)|".*"[ \t]*(?:$|\n\s*["{]))/;
/** The ids that GitHub gives its records. Nobody would type one to name a task. */
const GITHUB_ID = /^(?:I_|PR_|MD)[\w=-]{10,}$/;

export function looksLikeJson(text: string): boolean {
  return JSON_START.test(text.trim());
}

export function* jsonItems(text: string, source: string): Generator<ListItem> {
  for (const [line, document] of documentsIn(text, source)) {
    const list = isObject(document) && "tasks" in document ? document.tasks : document;
    if (list !== document && !Array.isArray(list)) {
      throw unreadableList(source, '"tasks" must be a list, in [ ]');
    }
    if (!Array.isArray(list)) yield itemOf(list, line ?? "task 1", source);
    else {
      for (const [index, value] of list.entries()) {
        yield itemOf(value, `${line ? `${line}, ` : ""}task ${index + 1}`, source);
      }
    }
  }
}

/** The whole text as one value, or else each line's value with its place. */
function* documentsIn(text: string, source: string): Generator<[string | undefined, unknown]> {
  const [first, second] = text.trim().split("\n", 2);
  if (second === undefined || parseJson(first).value === undefined) {
    return yield [undefined, parse(text, source)];
  }
  for (const [index, line] of text.split("\n").entries()) {
    const place = `line ${index + 1}`;
    if (line.trim() !== "") yield [place, parse(line, `${source}, ${place}`)];
  }
}

function parse(text: string, where: string): unknown {
  try {
    return JSON.parse(text);
  } catch (thrown) {
    const cause = `it isn't valid JSON (${reasonOf(thrown).replace(/[\s\p{Cc}]+/gu, " ")})`;
    const hint = "JSON takes straight double quotes, no comments, and no comma before ] or }";
    throw unreadableList(where, cause, hint);
  }
}

function itemOf(value: unknown, place: string, source: string): ListItem {
  const where = `${source}, ${place}`;
  const fields = typeof value === "string" ? { title: value } : value;
  if (!isObject(fields)) throw unreadableList(where, "a task must be a string or an object");
  refuseMisspelt(fields, where);
  const text = (name: string): string | undefined => textOf(fields[name], name, where);
  const title = text("title")?.trim();
  if (!title) {
    throw unreadableList(where, 'it has no "title"', "with gh, ask for --json number,title,body");
  }
  const [number, id] = [fields.number, fields.id].map((each, index) =>
    nameOf(each, index === 0 ? "number" : "id", where)
  );
  const isTrackersId = number && (typeof fields.id === "number" || GITHUB_ID.test(id ?? ""));
  return {
    place,
    text: `${title}\n${text("body") ?? text("description") ?? ""}`,
    done: fields.done === true ||
      typeof fields.state === "string" && /^(?:closed|merged)$/i.test(fields.state),
    number,
    id: isTrackersId ? undefined : id,
    after: afterOf(fields.after, where),
    for: text("for")?.trim(),
    check: text("check")?.trim(),
  };
}

/** Other fields are passed over, but a task must not lose its check or its order to a slip. */
function refuseMisspelt(fields: JsonObject, where: string): void {
  for (const name of Object.keys(fields)) {
    const meant = closest(name, ["check", "after", "body"]);
    if (meant === undefined || meant in fields) continue;
    throw unreadableList(
      where,
      `unknown field ${JSON.stringify(name)}`,
      `did you mean "${meant}"?`,
    );
  }
}

function afterOf(value: unknown, where: string): string[] | undefined {
  const listed = typeof value === "string" ? value.split(",") : [value].flat();
  const ids = listed.flatMap((each) => nameOf(each, "after", where) ?? []);
  return ids.length > 0 ? ids : undefined;
}

function nameOf(value: unknown, field: string, where: string): string | undefined {
  if (Number.isSafeInteger(value)) return String(value);
  return textOf(value, field, where)?.trim() || undefined;
}

function textOf(value: unknown, field: string, where: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  if (typeof value === "string") return value;
  throw unreadableList(where, `"${field}" must be text, in double quotes`);
}
