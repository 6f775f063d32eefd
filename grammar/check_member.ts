/** Problems in what members' lines say, as far as they show without knowing the providers. */
import { about, didYouMean, pairFor, quote, spanFor } from "./diagnostic.ts";
import { KEY_RULES } from "./keys.ts";
import {
  aliasKey,
  type Diagnostic,
  type Line,
  MAX_MEMBERS,
  type Member,
  type Pair,
} from "./teamfile.ts";
import { readSessionPlace, SESSION_PLACES } from "./values.ts";

export function* checkMember(member: Member): Generator<Diagnostic> {
  if (!member.alias) {
    const help = "give the member a name, as in alias=Coder";
    yield error("missing-alias", "Missing alias", { span: spanFor(member, "alias"), help });
  }
  if (!member.provider && !member.teamfile) {
    yield error("missing-provider", "Missing provider", {
      span: spanFor(member, "provider"),
      help: "add provider= with the agent CLI that runs this member",
    });
  }
  const pointer = pairFor(member, "teamfile");
  if (pointer?.value) {
    yield {
      severity: "warning",
      code: "deprecated-teamfile",
      message: `teamfile= is deprecated${
        member.provider && ", and has no effect beside provider="
      }`,
      span: pointer.span,
      help: "any member can call another team's member as FILE:ALIAS, with no declaration",
    };
  }
  if (member.session === "local" && member.sessionId) {
    yield {
      severity: "warning",
      code: "local-sessionid",
      message: "session=local has no effect while the line has a sessionid",
      span: spanFor(member, "sessionid"),
      help: "`lmctl seed --local` moves the session into the store",
    };
  }
  yield* checkValues(member);
}

export function* checkValues(line: Line): Generator<Diagnostic> {
  for (const pair of line.pairs) {
    const problem = pair.value.trim() && checkValue(pair);
    if (problem) yield problem;
  }
}

/** Problems between members. Each is reported on the later line. */
export function* checkRoster(members: Member[]): Generator<Diagnostic> {
  if (members.length === 0) {
    yield error("no-members", "The teamfile has no members", {
      span: { start: 0, end: 0 },
      help: "add a line such as `_MEMBER_ alias=Lead provider=mock`, or run `lmctl plan`",
    });
  }
  if (members.length > MAX_MEMBERS) {
    const message = `The teamfile has ${members.length} members; the limit is ${MAX_MEMBERS}`;
    yield error("too-many-members", message, { span: members[MAX_MEMBERS].span });
  }
  for (const [member, first] of repeats(members, (each) => aliasKey(each.alias))) {
    const problem = error("duplicate-alias", `Duplicate alias ${quote(member.alias)}`, {
      span: spanFor(member, "alias"),
      label: `an earlier member is named ${quote(first.alias)}`,
      help: "rename one of them; letter case doesn't tell aliases apart",
    });
    yield about(member, problem);
  }
  for (const [member, first] of repeats(members, (each) => each.sessionId)) {
    const message = `Duplicate sessionid, already used by ${quote(first.alias)}`;
    const problem = error("duplicate-session", message, {
      span: spanFor(member, "sessionid"),
      help: "delete one of the two sessionids, then run `lmctl seed`",
    });
    yield about(member, problem);
  }
}

function checkValue({ key, value, valueSpan: span }: Pair): Diagnostic | undefined {
  const invalid = (help: string, code = `invalid-${key.replaceAll("_", "-")}`) =>
    error(code, `Invalid ${key} ${quote(value)}`, { span, help });
  if (["model", "effort", "sessionid"].includes(key) && /^\s*-|\p{Cc}/u.test(value)) {
    // These go on a provider's command line, where a leading dash makes a flag.
    return invalid(`it can't begin with "-" or hold a control character`, "invalid-value");
  }
  if ((key === "allow" || key === "unconfined") && /[;，、]|(?:^|,)\s*["'“‘[]/.test(value)) {
    return {
      severity: "warning",
      code: `unsupported-${key}`,
      message: `${key}= isn't a plain list with commas, so it may match no command`,
      span,
      help: `write it as in ${key}="git fetch,git push"`,
    };
  }
  if (key === "session" && readSessionPlace(value) === undefined) {
    // Files from before this key existed may use it as a label of their own.
    const help = "use local or file; a session's id goes in sessionid=";
    const guess = didYouMean(value, SESSION_PLACES, span);
    return { ...invalid(help), ...guess, severity: "warning" };
  }
  const { problem, choices = [] } = KEY_RULES.get(key) ?? {};
  const help = problem?.(value);
  if (help === undefined) return undefined;
  const { label, fix } = didYouMean(value.replace(/[-_ ]?only$/i, ""), choices, span);
  // A guess may narrow what a member can do, never widen it.
  const safeFix = key !== "access" || fix?.text === "read" ? fix : undefined;
  return { ...invalid(help), label, fix: safeFix };
}

/** Each member whose key an earlier one has, with that earlier one. */
function* repeats(
  members: Member[],
  keyOf: (member: Member) => string | undefined,
): Generator<[Member, Member]> {
  for (const [key, [first, ...later]] of Map.groupBy(members, keyOf)) {
    if (!key) continue;
    for (const member of later) yield [member, first];
  }
}

function error(
  code: string,
  message: string,
  details: Pick<Diagnostic, "span" | "label" | "help">,
): Diagnostic {
  return { severity: "error", code, message, ...details };
}
