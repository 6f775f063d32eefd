/** What the fields of a record mean, whichever tool wrote it, as JSON or as CSV. */
import { closest } from "../../../grammar/suggest.ts";
import { isObject, type JsonObject } from "../../json.ts";
import { type ListItem, refuse } from "./list_item.ts";

/** Fields' names and then their values, as `plain` spells them. The first title or id counts. */
const WORDS = {
  title: "title summary taskname tasktitle subject task name content story userstory description",
  id: "issuekey key identifier id taskid issueid storyid",
  body: "body description details notes teststrategy acceptancecriteria design steps subtasks",
  status: "status state",
  flag: "done isdone completed iscompleted complete finished closed checked passes archived",
  ended: "closedat completedat resolved resolution",
  needs: "dependencies dependson deps blockedby blockedbydependencies inwardissuelinkblocks",
  before: "blocks blocking blockingdependencies outwardissuelinkblocks",
  parent: "parentkey parentid parent",
  own: "after for check number",
  no: "false no n 0 none na unresolved",
  open: "open opened reopened todo new pending backlog ready planned notstarted inprogress doing " +
    "wip active blocked triage selectedfordevelopment",
  done: "done closed merged complete completed finished resolved fixed cancelled canceled wontfix",
  aside: "wontdo duplicate rejected archived tombstone deferred onhold review inreview",
  yes: "true yes y x 1 ✓ ✔ ✅",
};
type Field = [name: string, value: unknown];
const SEEMS_STATUS = /status|state$|done|complet(?:e|ion)|finish|closed|progress|^stage/;
const SEEMS_ORDER = /depend(?!.*count)|block|prereq|predecess|^(?:requires|needs|order|phase)$/;

export function means(word: unknown, ...roles: (keyof typeof WORDS)[]): boolean {
  return roles.some((role) => ` ${WORDS[role]} `.includes(` ${plain(word)} `));
}

export function recordItem(record: JsonObject, place: string, where: string): ListItem {
  const fields = Object.entries(record).filter(([, value]) => textOf(value) !== "");
  const byName = Map.groupBy(fields, ([name]) => plain(name));
  const all = (names: string): Field[] => names.split(" ").flatMap((n) => byName.get(n) ?? []);
  const first = (names: string): string => textOf(all(names).at(0)?.[1]);
  const [[titled] = []] = all(WORDS.title);
  if (!titled) refuse(where, 'it has no "title"', "with gh, ask for --json number,title,body");
  const body = all(WORDS.body).filter(([name]) => name !== titled)
    .map(([name, v], n) => n === 0 && typeof v === "string" ? v : `${name}:\n${textOf(v)}`);
  const states = all(`${WORDS.status} ${WORDS.flag}`).map(([name, value]) => {
    const word = textOf(isObject(value) ? value.name : value);
    if (means(name, "flag") && (means(word, "yes") || /\d{4}/.test(word))) return "done";
    if (means(word, "no", "open", "done", "aside")) return word.toLowerCase();
    refuse(where, `its "${name}" is "${word}", which lmctl doesn't know`, 'write "open" or "done"');
  });
  const hasEnded = states.length === 0 && all(WORDS.ended).some(([, at]) => !means(at, "no"));
  const finished = hasEnded ? "done" : states.find((word) => means(word, "done", "aside"));
  for (const field of finished ? [] : fields) refuseUnknown(field, states.length > 0, where);

  // A link of beads has a type, and those that only say "see also" are no order.
  const links = all(WORDS.needs).flatMap(([, value]) => value);
  const [needs, parents] = [/^(?!parent|relate|discovered|supersedes|duplicates)/, /^parent/]
    .map((kind) => idsIn(links.filter((to) => kind.test(isObject(to) ? textOf(to.type) : ""))));
  const parent = parents.at(0) ?? (first(WORDS.parent) || undefined);
  const [after, before] = ["after", WORDS.before].map((n) => idsIn(all(n).map(([, ids]) => ids)));
  const [member, check, named] = ["for", "check", WORDS.id].map((n) => first(n) || undefined);
  if (record.check instanceof Object) refuse(where, '"check" must be text, in double quotes');
  const key = record.number ? `issue:${textOf(record.number)}` : named && `id:${named}`;
  // Nobody would type the id that GitHub gives a record to name a task.
  const id = record.number && /^(?:I_|PR_|MD)[\w=-]{10}|^\d+$/.test(`${named}`) ? undefined : named;
  const told = { text: `${first(WORDS.title)}\n${body.join("\n\n")}`, for: member, check };
  return { place, key, id, finished, record, needs, after, before, parent, ...told };
}

/** Other fields are passed over, but no task may lose its state, its order or its check. */
function refuseUnknown([name, value]: Field, hasState: boolean, where: string): void {
  if (means(name, "title", "id", "body", "status", "flag", "ended", "needs", "before", "own")) {
    return;
  }
  const isState = !hasState && (SEEMS_STATUS.test(plain(name)) || means(value, "done"));
  const slip = closest(name, ["check", "after", "body", "status"]);
  const meant = isState ? "status" : SEEMS_ORDER.test(plain(name)) ? "after" : slip;
  if (!meant || means(value, "no")) return;
  refuse(where, `unknown field "${name}"`, `name it "${meant}" if it is that, or take it out`);
}

function idsIn(values: unknown[]): string[] {
  return values.flat().map((to) => isObject(to) ? to.depends_on_id ?? to.id ?? to : to)
    .flatMap((ids) => textOf(ids).split(/\s*[,;\n]\s*/)).filter((id) => !/^(-?|none)$/i.test(id));
}

function plain(word: unknown): string {
  return textOf(word).toLowerCase().replace(/[^\p{L}\d]/gu, "") || textOf(word).slice(0, 1);
}

/** A value as an agent can read it. Lists and objects, such as a task's parts, become bullets. */
function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value ?? "").trim();
  return Object.entries(value).map(([name, each]) => [name, textOf(each).replaceAll("\n", "\n  ")])
    .flatMap(([name, v]) => v ? `${Array.isArray(value) ? "-" : `${name}:`} ${v}` : []).join("\n");
}
