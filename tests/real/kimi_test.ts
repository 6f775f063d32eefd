import { kimi, kimiConfigured } from "./support/clis/kimi.ts";
import { conformance } from "./support/conformance.ts";
import { memberSettings } from "./support/member_settings.ts";

conformance(kimi);
memberSettings(kimiConfigured, {
  effort: { level: "low", sent: /"reasoning_effort":"low"/ },
  roleInMessage: true,
});
