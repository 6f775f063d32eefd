import { KEYS } from "../../grammar/keys.ts";
import { wrap } from "../output/layout.ts";

const keyLines = [...KEYS].flatMap(([key, meaning]) =>
  wrap(meaning, 63).map((line, index) => `  ${(index === 0 ? key : "").padEnd(15)}${line}`)
);

/** The text of `lmctl help teamfile`. */
export const TEAMFILE_MANUAL: string = `A teamfile is UTF-8 text that says who is on a team.

  # Payments team. Nothing ships without a review.
  _DEFAULTS_ check="npm test" setup="npm ci" reviewer=Reviewer
  _MEMBER_ alias=Lead     provider=claude
  _MEMBER_ alias=Coder    provider=codex expose=5432 unconfined="git push"
  _MEMBER_ alias=Reviewer provider=claude access=read role="Find the bugs"

A line that begins with _MEMBER_ declares a member, and the first one is the
Lead. A _DEFAULTS_ line gives a value to every member whose own line has none,
and an empty value, as in check="", opts out. It takes any key but alias,
sessionid and teamfile. All other text is notes, which the Lead gets as its
standing instructions.

Put quotes around a value with spaces; there are no escapes. A # after the pairs
starts a comment.

Keys:
${keyLines.join("\n")}

The loop:
  lmctl plan                         write a teamfile, then edit it
  lmctl lint team.lmctl              check it, at no cost
  lmctl task add "JOB"               add a task, for lmctl task run to do
  lmctl seed team.lmctl              or start a session for each new member
  lmctl chat team.lmctl:Lead "JOB"   and hand over a job

To change the team, edit the file. Delete a line, and the member is gone. Rename
an alias, and its session follows. After changing provider= or model=, delete
sessionid= and seed again.

To commit the file, use plan --local or seed --local. Sessions are then kept in
lmctl's store, each clone gets its own, and lmctl refresh starts one over.`;
