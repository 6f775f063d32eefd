import { LmctlError } from "../../team/error.ts";
import { localDay } from "../../team/time.ts";
import type { Arguments } from "../arguments.ts";

/** How far back a flag reaches. Elsewhere a bare number is seconds, but here days may be meant. */
export function ageIn<Name extends string>(args: Arguments<Name>, name: Name): number | undefined {
  const age = args.duration(name);
  const typed = args.text(name)?.trim();
  if (Number(typed) > 0) throw new LmctlError("usage", `--${name} needs a unit, as in ${typed}d`);
  return age;
}

/** The moment that `--since` names, as an age or as a date with or without a time. */
export function sinceIn(args: Arguments<"since">): number | undefined {
  const text = args.text("since")?.trim();
  if (text === undefined) return undefined;
  if (!/^\d{4}-\d\d-\d\d/.test(text)) return Date.now() - (ageIn(args, "since") ?? 0);
  // A date alone would be read as midnight in UTC, and not here.
  const at = Date.parse(text.length === 10 ? `${text}T00:00` : text);
  // It would also take 2026-02-30 for a day in March.
  if (!Number.isNaN(at) && (text.length > 10 || localDay(at) === text)) return at;
  throw new LmctlError(
    "usage",
    `--since is "${text}", but must be a date such as 2026-12-01T09:00`,
  );
}
