/** What a member's provider leaves outside lmctl's sandbox. */
import { spanFor } from "./diagnostic.ts";
import type { ProviderFacts } from "./facts.ts";
import type { Diagnostic, Member } from "./teamfile.ts";

export function lintConfinement(member: Member, provider: ProviderFacts): Diagnostic | undefined {
  const level = member.access ?? "edit";
  // A level that it can't enforce at all has a problem of its own.
  if (!provider.confines || level === "full" || !provider.access.includes(level)) return;
  const { shell, files } = provider.confines;
  const gaps = [
    !shell && level === "edit" && "its own shell's commands",
    !files && "what its file tools read",
    files !== true && level === "edit" && "its file tools' changes to providers' project settings",
  ].filter(Boolean);
  if (gaps.length === 0) return;
  return {
    severity: "warning",
    code: "unconfined-provider",
    message: `on provider "${member.provider}", the sandbox doesn't bind ${gaps.join(", nor ")}`,
    span: spanFor(member, "provider"),
    help: "give it only work that you trust, or choose a provider that is confined, such as claude",
  };
}
