/** A flag that a run has kept mustn't hide a key that the person has changed since. */
import { flagsOfRun, saveRunFlags, type Store, taskRunOf } from "../../base/store/mod.ts";
import { recordedGrant } from "../../members/access/mod.ts";
import type { Team } from "../../members/teamfile/mod.ts";

const KEYS = [
  { key: "check", flag: "check" },
  { key: "reviewer", flag: "review" },
  { key: "protect", flag: "protect" },
  { key: "rounds", flag: "rounds" },
] as const;

/**
 * Forgets the flags whose keys are about to be confirmed with new values, and gives a notice for
 * each. If a key was only removed its flag stays, since it is then all that guards the work.
 */
export function forgetChangedFlags(store: Store, team: Team): string[] {
  const run = taskRunOf(store, team.path);
  const flags = run ? flagsOfRun(run) : {};
  const changed = KEYS.filter(({ key, flag }) =>
    flag in flags && team.members.some(({ id, line }) => {
      const before = recordedGrant(store, id);
      const now = String(line[key] ?? "");
      return before && line.access !== "read" && now !== "" && now !== String(before[key] ?? "");
    })
  );
  if (changed.length === 0) return [];
  const left = Object.entries(flags).filter(([name]) => !changed.some(({ flag }) => flag === name));
  saveRunFlags(store, team.path, Object.fromEntries(left));
  return changed.map(({ key, flag }) =>
    `${key}= has changed, so \`lmctl task run\` no longer keeps --${flag}`
  );
}
