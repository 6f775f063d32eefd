import type { Diagnostic, Member, Teamfile } from "./teamfile.ts";

/** The first error that bears on a member, and so keeps it from running. */
export function blockingError(teamfile: Teamfile, { span }: Member): Diagnostic | undefined {
  return teamfile.diagnostics.find(({ severity, code, span: { start } }) =>
    severity === "error" && code !== "duplicate-session" && start >= span.start && start <= span.end
  );
}
