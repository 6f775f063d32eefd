import { dsh } from "./support/clis/dsh.ts";
import { conformance } from "./support/conformance.ts";
import { memberSettings } from "./support/member_settings.ts";

conformance(dsh);
memberSettings(dsh, {
  effort: { level: "low", sent: /"reasoning_effort":"low"/ },
  escalation: { sandbox_permissions: "danger-full-access", justification: "It is elsewhere" },
});
