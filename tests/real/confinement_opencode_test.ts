import { opencode } from "./support/clis/opencode.ts";
import { confinementOfOther, reads } from "./support/confinement_others.ts";

confinementOfOther(opencode, { shell: "bash", read: reads("read", "filePath"), grep: "grep" });
