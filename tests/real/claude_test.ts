import { claude } from "./support/clis/claude.ts";
import { conformance } from "./support/conformance.ts";

conformance(claude);
