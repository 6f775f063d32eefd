import type { Failure, Host } from "../contract.ts";
import { ask } from "./ask.ts";

/** Adds the version found and the one needed to the failure of a CLI that is too old. */
export async function withVersions(
  failure: Failure,
  host: Host,
  testedVersion: string,
): Promise<Failure> {
  if (failure.cause !== "cli_too_old") return failure;
  const { stdout } = await ask(host, { args: ["--version"] });
  const found = /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0];
  const isOlder = !found || found.localeCompare(testedVersion, "en", { numeric: true }) < 0;
  const versions = isOlder
    ? `Found ${found ? `version ${found}` : "an unknown version"}, and lmctl needs ${testedVersion}`
    : `Found version ${found}`;
  return { ...failure, message: `${versions}: ${failure.message}` };
}
