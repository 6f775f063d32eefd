import { pi } from "./support/clis/pi.ts";
import { conformance } from "./support/conformance.ts";

conformance(pi);
