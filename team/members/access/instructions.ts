/** Reads the file that `instructions=` names, where the member's grant lets lmctl pass it on. */
import { ifExists, LmctlError, onDisk } from "../../error.ts";
import { fileText, realPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import type { AddressedMember } from "../teamfile/mod.ts";
import { grantFor } from "./confirmed_grants.ts";

/** Some CLIs take the system prompt in one argument, which Linux holds to 128 KiB. */
const MAX_BYTES = 48 * 1024;

/** The member's standing instructions as the file has them now. With no file they are empty. */
export function instructionsOf(target: AddressedMember & { caller: Caller }): string {
  const { alias, line } = target.member;
  const path = line.instructions && grantFor(target.caller, target).grant.instructions;
  if (!path) return "";
  const refuse = (why: string): LmctlError =>
    new LmctlError("invalid", `Cannot read ${alias}'s instructions: ${path} ${why}`, {
      hint: "put the file right, or change instructions= in the teamfile",
    });
  const info = onDisk(`read ${path}`, () => ifExists(() => Deno.statSync(path)));
  if (!info?.isFile) throw refuse(info ? "is not a file" : "doesn't exist");
  if (info.size > MAX_BYTES) throw refuse("is larger than 48 KiB");
  const bytes = onDisk(`read ${path}`, () => Deno.readFileSync(path));
  // A link may have been put in its place since the grant was checked.
  if (realPath(path) !== path) throw refuse("changed while it was read");
  return fileText(bytes, `${alias}'s instructions, ${path}`).replace(/\r\n?/g, "\n").trim();
}
