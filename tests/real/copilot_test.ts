import { copilot } from "./support/clis/copilot.ts";
import { conformance } from "./support/conformance.ts";
import { memberSettings } from "./support/member_settings.ts";

conformance(copilot);
memberSettings(copilot, {
  effort: { level: "low", sent: /"reasoning_effort":"low"/ },
  takesAnyModel: true,
});
