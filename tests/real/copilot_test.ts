import { copilot } from "./support/clis/copilot.ts";
import { conformance } from "./support/conformance.ts";

conformance(copilot);
