/** Which runners may be chosen, and by whom. */
import { LmctlError } from "../../error.ts";

export const LOCAL = "local";

/** The operator may have chosen a runner for how it confines, so a member gets the setting's. */
export function refuseChoiceOfMember(names: readonly string[] | undefined): void {
  if (names === undefined) return;
  throw new LmctlError("access_denied", "Only the operator may choose a runner", {
    hint: "leave --runner out",
  });
}

export function refuseUnknown(names: readonly string[], known: readonly string[]): void {
  const unknown = names.find((name) => name !== LOCAL && !known.includes(name));
  if (unknown === undefined && names.length > 0) return;
  throw new LmctlError("usage", `There is no runner "${unknown ?? ""}"`, {
    hint: `choose from ${
      [LOCAL, ...known].join(", ")
    }, or add a [runners.NAME] table to config.toml`,
  });
}
