/** The checks of `lmctl plugin test`. */
export { checkConformance, type Finding } from "./checks.ts";
