import { pi } from "./support/clis/pi.ts";
import { conformance } from "./support/conformance.ts";
import { memberSettings } from "./support/member_settings.ts";

conformance(pi);
memberSettings(pi, { effort: { level: "low", sent: /"reasoning_effort":"low"/ } });
