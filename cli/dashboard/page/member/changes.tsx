import type { VNode } from "preact";
import { nameOf } from "../format.ts";
import { Diff } from "../parts/diff.tsx";
import { linkTo } from "../place.ts";
import { memberAt } from "../store.ts";

/** A member's work in its worktree. It is read again whenever one of its turns starts or ends. */
export function MemberChanges({ address }: { address: string }): VNode {
  return (
    <>
      <p class="crumbs">
        <a class="action" href={linkTo({ changes: "", member: address })}>← {nameOf(address)}</a>
        <span class="dim">What its worktree has that your checkout doesn't</span>
      </p>
      <Diff
        key={address}
        source={{ member: address }}
        version={memberAt(address)?.lastActivity ?? ""}
      />
    </>
  );
}
