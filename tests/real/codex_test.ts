import { codex } from "./support/clis/codex.ts";
import { conformance } from "./support/conformance.ts";

conformance(codex);
