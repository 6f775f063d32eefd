import { filesMatching } from "../base/git/mod.ts";
import { excerpt, someFiles } from "../words.ts";
import type { Demands, Verdict } from "./verdict.ts";

/** Refuses work that has changed a path in `protect=`. It fails as a check does. */
export function guardProtectedPaths(
  changed: readonly string[],
  { protect, folder }: Pick<Demands, "protect" | "folder">,
): Pick<Verdict, "check" | "refusal"> | undefined {
  const touched = protect.length === 0 ? [] : filesMatching(changed, protect, folder);
  if (touched.length === 0) return undefined;
  const output = excerpt(touched.join("\n"), 8000);
  return {
    check: { command: `protect=${protect.join(",")}`, exitCode: 1, output },
    refusal: {
      kind: "check_failed",
      summary: `changed protected paths: ${someFiles(touched)}`,
      advice: "Put those files back exactly as they were, and do the work without changing them.",
    },
  };
}
