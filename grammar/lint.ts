/** The checks that need facts about providers and folders. */
import { about, didYouMean, inFileOrder, pairFor, quote, spanFor } from "./diagnostic.ts";
import { formatValue } from "./edit.ts";
import type { Facts, ProviderFacts } from "./facts.ts";
import { lintConfinement } from "./lint_confinement.ts";
import { lintExpose } from "./lint_expose.ts";
import { lintModel } from "./lint_model.ts";
import { lintNames } from "./lint_names.ts";
import {
  type Diagnostic,
  type Edit,
  MAX_MEMBERS,
  type Member,
  type Span,
  type Teamfile,
} from "./teamfile.ts";
import { type CommandsKey, PLACEHOLDER } from "./values.ts";

/** Every problem in a teamfile, those found by parsing included, in the file's order. */
export function lint(teamfile: Teamfile, facts: Facts): Diagnostic[] {
  const members = teamfile.members.slice(0, MAX_MEMBERS);
  const found = members.flatMap((member) =>
    lintMember(member, members, facts).map((problem) => ({ member, problem }))
  );
  // A problem with a default is reported once, however many members inherit it.
  const alike = Map.groupBy(found, ({ problem }) => `${problem.span.start} ${problem.message}`);
  const distinct = [...alike.values()].map(([{ member, problem }, ...others]) =>
    others.length === 0 ? about(member, problem) : problem
  );
  return inFileOrder([...teamfile.diagnostics, ...distinct, ...lintForeign(facts)]);
}

/** One member's problems with its provider and paths, inherited values included. */
export function lintMember(member: Member, team: Member[], facts: Facts): Diagnostic[] {
  return [
    ...lintProvider(member, team, facts),
    ...lintNames(member, facts),
    ...lintPaths(member, facts),
    ...lintExpose(member, facts),
  ];
}

function* lintProvider(member: Member, team: Member[], facts: Facts): Generator<Diagnostic> {
  if (!member.provider) return;
  const span = spanFor(member, "provider");
  const provider = facts.providers.get(member.provider);
  if (!provider) return yield unusableProvider(member, facts);

  if (provider.caution && team.find((each) => each.provider === member.provider) === member) {
    const message = `${member.provider}: ${provider.caution}`;
    yield { severity: "warning", code: "provider-caution", message, span };
  }
  const owners = member.sessionId ? facts.providersOfSession(member.sessionId) : [];
  if (owners.length > 0 && !owners.includes(member.provider)) {
    yield {
      severity: "error",
      code: "stale-session",
      message: `This sessionid belongs to provider "${owners[0]}", not "${member.provider}"; ` +
        "delete it",
      span: spanFor(member, "sessionid"),
      help: "`lmctl seed` then starts a new session",
    };
  }
  const problems = [
    lintModel(member, facts),
    lintEffort(member, provider),
    lintAccess(member, provider),
    lintConfinement(member, provider),
    lintCommands(member, provider, "allow"),
    lintCommands(member, provider, "unconfined"),
    lintBudget(member, provider),
    team.length > 1 ? lintDelegation(member, provider) : undefined,
  ];
  yield* problems.filter((problem) => problem !== undefined);
}

function unusableProvider(member: Member, facts: Facts): Diagnostic {
  const span = spanFor(member, "provider");
  const typed = quote(pairFor(member, "provider")?.value ?? member.provider);
  const cause = facts.broken.get(member.provider);
  if (cause !== undefined) {
    return { severity: "error", code: "broken-provider", message: cause, span };
  }
  const invalid: Diagnostic = {
    severity: "error",
    code: "invalid-provider",
    message: `Invalid provider ${typed}`,
    span,
  };
  // Another tool of the same name calls its test provider this.
  if (member.provider === "claudemock") {
    return { ...invalid, help: "use provider=mock, which is built in and free" };
  }
  // `lmctl flow` takes the two as one word.
  const [, name, model] = member.provider.match(/^([^/]+)\/(.+)$/) ?? [];
  if (facts.providerNames.includes(name)) {
    const help = `the model is given apart: provider ${quote(name)}, model ${quote(model)}`;
    return { ...invalid, help };
  }
  const guess = didYouMean(member.provider, facts.providerNames, span);
  const help = guess.label ? undefined : `the providers are ${facts.providerNames.join(", ")}`;
  return { ...invalid, ...guess, help };
}

function lintEffort(member: Member, { efforts }: ProviderFacts): Diagnostic | undefined {
  const { effort, provider } = member;
  if (!effort || efforts === "any" || efforts.includes(effort) || PLACEHOLDER.test(effort)) return;
  const span = spanFor(member, "effort");
  return {
    severity: "warning",
    code: "unsupported-effort",
    message: `provider "${provider}" can't honour effort ${quote(effort)}`,
    span,
    ...didYouMean(effort, efforts, span),
    help: efforts.length > 0 ? `it takes ${efforts.join(", ")}` : "it has no reasoning tiers",
  };
}

function lintAccess(member: Member, provider: ProviderFacts): Diagnostic | undefined {
  const level = member.access ?? "edit";
  if (level === "full" || provider.access.includes(level)) return;
  const which = member.access ? `access=${level}` : "the default access, edit";
  return {
    severity: level === "read" ? "error" : "warning",
    code: "unenforced-access",
    message: `provider "${member.provider}" can't enforce ${which}`,
    span: accessSpan(member),
    help: "choose a provider that can, or accept that the member may do anything with access=full",
  };
}

function lintCommands(
  member: Member,
  provider: ProviderFacts,
  key: CommandsKey,
): Diagnostic | undefined {
  if (member[key].length === 0 || member.access === "full") return;
  if (member.access !== "read" && provider.allow) return;
  return {
    severity: "warning",
    code: `unsupported-${key}`,
    message: member.access === "read"
      ? `${key}= has no effect at access=read`
      : `provider "${member.provider}" can't honour ${key}=`,
    span: spanFor(member, key),
  };
}

function lintBudget(member: Member, provider: ProviderFacts): Diagnostic | undefined {
  if (member.budget === undefined || provider.usage) return;
  return {
    severity: "warning",
    code: "unmetered-budget",
    message: `provider "${member.provider}" reports no usage, so budget= can't stop this member`,
    span: spanFor(member, "budget"),
  };
}

function lintDelegation(member: Member, { delegation }: ProviderFacts): Diagnostic | undefined {
  const level = member.access ?? "edit";
  if (delegation.includes(level)) return;
  const levels = delegation.map((each) => `access=${each}`).join(" or ");
  return {
    severity: "warning",
    code: "no-delegation",
    message: `on provider "${member.provider}", a member at access=${level} can't call teammates`,
    span: accessSpan(member),
    help: `it can still be called${levels && `; to call others it needs ${levels}`}`,
  };
}

/** It is said once for the file, and not for each member. */
function* lintForeign({ foreign }: Facts): Generator<Diagnostic> {
  if (!foreign) return;
  const { message, help, lines: [line] } = foreign;
  const span = spanFor(line, "sessiondir");
  yield { severity: "warning", code: "seeded-elsewhere", message, span, help };
}

function* lintPaths(member: Member, facts: Facts): Generator<Diagnostic> {
  const paths = [
    { key: "sessiondir", path: member.sessionDir, wanted: "folder" },
    { key: "instructions", path: member.instructions, wanted: "file" },
    { key: "teamfile", path: member.teamfile, wanted: "file" },
  ];
  for (const { key, path, wanted } of paths) {
    if (!path || PLACEHOLDER.test(path)) continue;
    const kind = facts.pathKind(path);
    if (kind === wanted || (key === "sessiondir" && facts.foreign?.lines.includes(member))) {
      continue;
    }
    const span = spanFor(member, key);
    const now = facts.movedTo?.(path);
    yield {
      severity: "warning",
      code: `missing-${key}`,
      message: `${key} ${quote(path)} ${kind ? `is not a ${wanted}` : "does not exist"}`,
      span,
      help: now
        ? `it has moved to ${now}, which \`lmctl lint --fix\` writes here`
        : "the member can't run until this is put right",
      ...now && { fix: pathFix(span, key, now) },
    };
  }
}

function pathFix(span: Span, key: string, path: string): Edit | undefined {
  try {
    return { span, text: formatValue(key, path) };
  } catch {
    // A teamfile can't hold every name that a folder can.
    return undefined;
  }
}

function accessSpan(member: Member) {
  return spanFor(member, member.access || pairFor(member, "access") ? "access" : "provider");
}
