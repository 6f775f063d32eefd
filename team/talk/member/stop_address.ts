import { dirname, resolve } from "node:path";
import { aliasKey } from "../../../grammar/teamfile.ts";
import { LmctlError } from "../../error.ts";
import { expandHome, realPath } from "../../base/platform/mod.ts";
import type { Caller } from "../../programs/runtime/mod.ts";
import { memberById, type MemberRef, runningTurns } from "../../base/store/mod.ts";
import { resolveAddress } from "../../members/teamfile/mod.ts";

/** The member that an address names. One with a running turn is found even if its line is gone. */
export function findMemberToStop(caller: Caller, address: string): MemberRef {
  try {
    return resolveAddress(caller, address).member;
  } catch (thrown) {
    const running = thrown instanceof LmctlError ? runningAt(caller, address) : [];
    if (running.length === 1) return running[0];
    throw thrown;
  }
}

function runningAt({ runtime: { store }, cwd, turn }: Caller, address: string): MemberRef[] {
  const colon = address.lastIndexOf(":");
  const alias = aliasKey(address.slice(colon + 1));
  const file = colon > 0
    ? realPath(resolve(cwd, expandHome(address.slice(0, colon))))
    : turn?.member.team;
  const ids = new Set(runningTurns(store).map(({ memberId }) => memberId));
  return [...ids].map((id) => memberById(store, id)).filter((member) =>
    (file ? member.team === file : dirname(member.team) === realPath(cwd)) &&
    [member.alias, ...member.alias.split("/")].some((name) => aliasKey(name) === alias)
  );
}
