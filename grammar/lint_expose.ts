/** The checks of the paths in a member's `expose=`. */
import { quote, spanFor } from "./diagnostic.ts";
import { parseExposeItem } from "./expose.ts";
import type { Facts } from "./facts.ts";
import { closest } from "./suggest.ts";
import type { Diagnostic, Member } from "./teamfile.ts";

/** Places that hold logins, or whose owner runs whatever it is asked to. */
const LOGINS = /^~\/\.(?:ssh|gnupg|aws|kube|docker|config|netrc|claude|codex)\/?$|docker\.sock$/;
/** Places from which git, a shell or lmctl later runs something outside the sandbox. */
const RUN_LATER =
  /^(?:\.\.?\/?)+$|(?:^|\/)\.git(?:\/|$)|^~\/\.(?:\w+rc|\w*profile|gitconfig)$|\/bin\/?$/;

export function* lintExpose(member: Member, facts: Facts): Generator<Diagnostic> {
  const span = spanFor(member, "expose");
  for (const text of member.expose) {
    const item = parseExposeItem(text);
    if (item.kind !== "path") continue;
    const { path, writable } = item;
    const refusal = facts.whyNotExposed?.(text);
    if (refusal) {
      yield {
        severity: "error",
        code: "forbidden-expose",
        message: `${quote(path)} can't be exposed: ${refusal}`,
        span,
        help: "name only the file or folder that the command needs",
      };
    } else if (!facts.pathKind(path)) {
      yield {
        severity: "warning",
        code: "missing-expose",
        message: `${quote(path)} in expose= does not exist`,
        span,
        help: otherMeaning(path) ?? "a path starts at the teamfile's folder, or with / or ~/",
      };
    } else if (LOGINS.test(path) || (writable && RUN_LATER.test(path))) {
      yield {
        severity: "warning",
        code: "risky-expose",
        message: `with ${quote(text)} in expose=, an agent's code can act as you`,
        span,
        help: 'to let one command out of the sandbox, write it as in unconfined="git push"',
      };
    }
  }
}

function otherMeaning(path: string): string | undefined {
  if (closest(path, ["network"]) || /^(?:net|internet)$/i.test(path)) {
    return "for the network, write network";
  }
  return /^[A-Z][A-Z\d_]+$/.test(path) ? `for the variable, write $${path}` : undefined;
}
