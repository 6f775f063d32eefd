import type { Diagnostic, Member, Span, Teamfile } from "./teamfile.ts";

/** The first error that bears on a member, and so keeps it from running. */
export function blockingError(teamfile: Teamfile, member: Member): Diagnostic | undefined {
  return teamfile.diagnostics.find((diagnostic) =>
    diagnostic.severity === "error" && diagnostic.code !== "duplicate-session" &&
    bearsOn(diagnostic, member)
  );
}

/** Whether a problem is on a member's line, in a value that it inherits, or said to stop it. */
export function bearsOn({ span, stops }: Diagnostic, member: Member): boolean {
  if (stops === "everyone") return true;
  const { start } = stops ?? span;
  const holds = (outer: Span): boolean => outer.start <= start && start <= outer.end;
  return holds(member.span) || member.inherited.some((pair) => holds(pair.valueSpan));
}
