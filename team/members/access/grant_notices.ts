/** What a person is told of the grants that they confirm. */
import type { Grant } from "../../base/policy/mod.ts";

/** A grant that an operator should see: it is `full`, it opens the sandbox, or it grew. */
export interface NotableGrant {
  alias: string;
  access: Grant["access"];
  grew: string[];
  expose?: readonly string[];
  unconfined?: readonly string[];
}

/** The line that `seed` prints for a grant. */
export function grantNotice(grant: NotableGrant): string {
  const grew = grant.grew.filter((words) => !/^(?:expose|unconfined)=/.test(words));
  const saysAccess = grant.access === "full" && grew.length === 0;
  const what = [...saysAccess ? ["access=full"] : grew, ...openings(grant)];
  return `confirmed for ${grant.alias}: ${what.join(", ")}`;
}

/** All that a grant opens in the sandbox, in the teamfile's words. */
export function openings(grant: Pick<Grant, "expose" | "unconfined">): string[] {
  return (["expose", "unconfined"] as const)
    .flatMap((key) => grant[key]?.length ? [`${key}="${grant[key].join(",")}"`] : []);
}
