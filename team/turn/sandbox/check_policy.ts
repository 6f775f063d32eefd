import { join } from "node:path";
import { isWithin } from "../../base/platform/mod.ts";
import type { Grant } from "../../base/policy/mod.ts";
import { holdsLogin, type Policy } from "../../programs/sandbox/mod.ts";
import type { Claim } from "../claim/mod.ts";
import { repositoryAround } from "./git_paths.ts";
import { memberPolicy } from "./member_policy.ts";
import { placeOfWork } from "./workplace.ts";

/** A check in a member's folder gets what the member's commands do, but for git and the memory. */
export function checkPolicy(claim: Claim, given: Grant, secretFiles?: readonly string[]): Policy {
  const grant: Grant = { ...given, access: "edit", allow: [], memory: undefined };
  const place = placeOfWork(claim, grant, { secretFiles });
  const policy = memberPolicy({ ...place, readable: [] });
  const repository = repositoryAround(place.workspace?.path ?? grant.dir);
  const ofGit = repository ? [repository.gitDir, repository.commonDir] : [];
  const isOfGit = (path: string): boolean => ofGit.some((folder) => isWithin(path, folder));
  const writable = policy.writable.filter((path) => !isOfGit(path));
  const kept = [...ofGit, ...place.readable, ...given.memory ? [given.memory] : []];
  return {
    ...policy,
    writable,
    readOnly: [...policy.readOnly.filter((path) => !isOfGit(path)), ...kept]
      .filter((path) => writable.some((folder) => isWithin(path, folder))),
    hidden: [
      ...place.secretFiles,
      ...ofGit.map((folder) => join(folder, "config")).filter(holdsLogin),
    ],
  };
}
