/** A task's commit message: what its agent may say there, and what only lmctl may. */
import { excerpt } from "../../words.ts";

/** What lmctl adds to a message. */
export interface Trailers {
  task: string;
  team: string;
  /** It is unique to each revision that lands. */
  taskId: string;
  /** The issue that the commit closes. */
  issue?: number;
  /** The committer, as `Name <address>`, and whether git's settings ask for their sign-off. */
  committer: string;
  signOff: boolean;
}

/** It begins a commit message in a reply. */
export const COMMIT_MARK = /^[*_`]*COMMIT[*_`]*:[*_]*/m;

const MESSAGE_CHARS = 10_000;
/** commitlint's conventional rules refuse a longer line. */
const LINE_CHARS = 100;

/** GitHub's keywords for closing an issue, and the further ones of GitLab. */
const KEYWORD = String.raw`(?<![a-z])(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|` +
  String.raw`resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)`;
/** A pull request's body is read after its Markdown is, so markup may stand between the two. */
const GAP = String.raw`(?:[\s:*_~\`[\\]|&nbsp;|<[/!a-z][^<>:]{0,200}>|issues?\s)*`;
const ISSUE_URL = String.raw`(?:https?://|www\.)\S*/(?:issues|pull|work_items|epics)/\S*\d`;
const REFERENCE = [
  String.raw`(?:(?<![a-z])[\w./-]+)?(?:#|&#0*35;|&#x0*23;|&num;)\d`,
  String.raw`G[HL]-\d`,
  String.raw`(?<=\[)(?:issue|work_item):`,
  String.raw`(?<![a-z])(?:<|<a\s[^<>]*?|(?<=\[)[^[\]]*\]\(<?)?${ISSUE_URL}`,
].join("|");
const CLOSES_ISSUE = new RegExp(`${KEYWORD}(?=${GAP}(?:${REFERENCE}))`, "gi");
/** GitLab also closes what a tracker such as Jira calls `SHOP-12`. */
const CLOSES_KEY = new RegExp(`(${KEYWORD}:? +(?:issues? +)?)([A-Z][A-Z0-9_]+-\\d+)`, "gi");

const OWN_TRAILER = /^[\s*>-]*(task|team|task-id|signed-off-by|skip-checks)\s*:/i;
/** With these in a commit's message, GitHub and GitLab run no CI for it. */
const SKIPS_CI = /\[((?:skip|no)[ _-](?:ci|actions)|(?:ci|actions)[ _-]skip)\]/gi;
/** git reads no trailer after one of these lines. */
const DIVIDER = /^(---(\s|$)|. -+ >8 -+$)/;
const TRAILER = /^[a-z][a-z\d-]*: \S/i;

/**
 * A text that closes no issue on GitHub or GitLab, as a commit message or in a pull request.
 * `Fixes #7` becomes `Refs #7`, and so still links to it.
 */
export function closingNothing(text: string): string {
  const referring = text.replace(CLOSES_ISSUE, (word) => /^[A-Z]/.test(word) ? "Refs" : "refs");
  // In `fix: #7 …` the keyword is the commit's type, which a project's lint may need.
  const typed = text.startsWith("fix:") ? referring.replace(/^refs:/, "fix: refs") : referring;
  // `fix UTF-8 input` has the shape of a key too, so its words must stay.
  return typed.replace(
    CLOSES_KEY,
    (all, lead: string, key: string) => key === key.toUpperCase() ? `${lead}\`${key}\`` : all,
  );
}

/** The commit message that follows the last `COMMIT:` in a reply, at the start of a line. */
export function commitMessageIn(reply: string): string | undefined {
  const [, ...after] = reply.replace(/\r\n?/g, "\n").split(COMMIT_MARK);
  const message = after.at(-1)?.trim().replace(/^(?:[^\n]*:\n+)?(`{3,})\w*\n(.*?)\n\1.*/s, "$2")
    .replace(/\n`{3,}(\n.*)?$/s, "").replace(/^`([^`\n]+)`/, "$1").trim();
  // Some agents answer with the id of the commit that they made, or say that they made none.
  const isNone = /^\(?((?=[a-f]*\d)[\da-f]{7,64}\b.*|none|n\/a)[.)]*(\n|$)/i.test(message ?? "");
  return isNone ? undefined : message || undefined;
}

/** A task's title as a subject. Only one that a person wrote, and that is whole, may close issues. */
export function subjectFrom(title: string, { byPerson }: { byPerson: boolean }): string {
  const whole = plainText(title.replace(/\p{Cc}+/gu, " ")).replaceAll("\n", " ").trim();
  const subject = excerpt(whole, LINE_CHARS);
  return byPerson && !subject.endsWith("…") ? subject : harmless(subject);
}

function harmless(text: string): string {
  return closingNothing(text).replace(SKIPS_CI, "($1)");
}

/**
 * A text that an agent had a hand in, as a subject and a body that close nothing, skip no CI and have none of
 * lmctl's trailers. Only the committer's own sign-off stays, which `git commit -s` adds.
 */
export function agentsMessage(text: string, committer: string): string | undefined {
  const signOff = signOffBy(committer);
  const lines = plainText(excerpt(text, MESSAGE_CHARS)).trim().split("\n")
    .map((line) => line.trimEnd());
  // Some projects begin a subject with the folder that it is about, which may be `task: `.
  const isSubject = (line: string, at: number): boolean => at === 0 && /^(task|team): /.test(line);
  const kept = lines.filter((line, at) =>
    !DIVIDER.test(line) &&
    (!OWN_TRAILER.test(line) || isSubject(line, at))
  );
  if (kept[0] !== lines[0] || kept[0] === "") return undefined;
  // git takes all of the first paragraph for the subject.
  const message = [kept[0], "", ...kept.slice(1)].join("\n").replace(/\n{3,}/g, "\n\n").trimEnd();
  return harmless(message) + (lines.includes(signOff) ? `\n\n${signOff}` : "");
}

/** A whole message. Trailers that the text ends with stay trailers, beside lmctl's. */
export function withTrailers(text: string, trailers: Trailers): string {
  const { task, team, taskId, issue, committer } = trailers;
  const signOff = signOffBy(committer);
  const lines = withoutTaskIds(text).split("\n");
  const paragraphs = lines.filter((line, at) => at === 0 || line !== signOff).join("\n")
    .split(/\n{2,}/).map((paragraph) => paragraph.trimEnd())
    .filter((paragraph, at) => paragraph && (at === 0 || !isOnlyAbout(paragraph, issue)));
  const last = paragraphs.length > 1 ? paragraphs[paragraphs.length - 1].split("\n") : [""];
  const theirs = last.every((line) => TRAILER.test(line)) ? paragraphs.splice(-1) : [];
  const block = [
    ...theirs,
    `Task: ${task}`,
    excerpt(`Team: ${closingNothing(plainText(team).replace(/\s+/g, " "))}`, LINE_CHARS),
    `Task-Id: ${taskId}`,
    ...trailers.signOff || lines.includes(signOff, 1) ? [signOff] : [],
  ];
  // It is no trailer to git, which would see none in a paragraph that had it.
  const closes = issue === undefined ? [] : [`Closes #${issue}`];
  return `${[...paragraphs, ...closes, block.join("\n")].join("\n\n")}\n`;
}

/** A `Task-Id:` is spoilt wherever it stands, since a squash may wrap the lines anew. */
export function withoutTaskIds(text: string): string {
  return text.replace(/(task-id)[\s:]*:/gi, "$1");
}

/** Whether a paragraph is what is left of an agent's own `Closes #12`, which lmctl says anyway. */
function isOnlyAbout(paragraph: string, issue: number | undefined): boolean {
  return new RegExp(`^refs:? #${issue}\\.?$`, "i").test(paragraph);
}

function signOffBy(committer: string): string {
  return `Signed-off-by: ${committer}`;
}

/** Without the characters that could hide a line from these rules, or act in a terminal. */
function plainText(text: string): string {
  return text.replace(/\r\n?|[\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\p{Bidi_Control}\u200B\uFEFF]/gu, "");
}
