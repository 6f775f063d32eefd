import { LmctlError } from "../../team/error.ts";
import type { Arguments } from "../arguments.ts";

/** How far back a flag reaches. Elsewhere a bare number is seconds, but here days may be meant. */
export function ageIn<Name extends string>(args: Arguments<Name>, name: Name): number | undefined {
  const age = args.duration(name);
  const typed = args.text(name)?.trim();
  if (Number(typed) > 0) throw new LmctlError("usage", `--${name} needs a unit, as in ${typed}d`);
  return age;
}
