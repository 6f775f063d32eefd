import { LmctlError } from "../../team/error.ts";
import type { Arguments, Flag } from "../arguments.ts";
import { ageIn } from "../observe/age.ts";

export const TO_FLAG: Flag = { value: "MEMBER", help: "Only those to this member" };
export const SINCE_FLAG: Flag = {
  value: "WHEN",
  help: "Only those since 3d ago, or since 2026-12-01",
};

/** The moment that `--since` names, as an age or as a date with or without a time. */
export function sinceIn(args: Arguments<"since">): number | undefined {
  const text = args.text("since")?.trim();
  if (text === undefined) return undefined;
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return Date.now() - (ageIn(args, "since") ?? 0);
  // A date alone would be read as midnight in UTC, and not here.
  const at = Date.parse(text.length === 10 ? `${text}T00:00` : text);
  if (!Number.isNaN(at)) return at;
  throw new LmctlError(
    "usage",
    `--since is "${text}", but must be a date such as 2026-12-01T09:00`,
  );
}
