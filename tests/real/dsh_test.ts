import { dsh } from "./support/clis/dsh.ts";
import { conformance } from "./support/conformance.ts";

conformance(dsh);
