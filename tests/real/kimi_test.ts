import { kimi } from "./support/clis/kimi.ts";
import { conformance } from "./support/conformance.ts";

conformance(kimi);
