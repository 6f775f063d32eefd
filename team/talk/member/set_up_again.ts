/** A set-up that a member asks for. By then it may have changed all that the set-up runs. */
import { relative } from "node:path";
import { LmctlError } from "../../error.ts";
import { listFiles } from "../../base/git/mod.ts";
import { runConfined, type ShellResult } from "../../programs/process/mod.ts";
import { type Policy, requireSandbox } from "../../programs/sandbox/mod.ts";
import { type ActiveTurn, policyOfTurn } from "../../turn/mod.ts";
import {
  filesToCopy,
  openWorkspace,
  SETUP_TIMEOUT_MS,
  setUpPolicy,
  setUpWorkspace,
} from "../../workspace/mod.ts";

export async function setUpAgain(turn: ActiveTurn, signal: AbortSignal): Promise<ShellResult> {
  const { grant: { dir, setup, copy, expose }, runtime: { liveness: { owner } } } = turn;
  const policy = policyOfTurn(turn);
  if (!setup || !policy) {
    throw new LmctlError("invalid", "Cannot run a set-up: your line has no setup=", {
      hint: "say in your reply what must be installed",
    });
  }
  await requireSandbox();
  const place = turn.sandbox?.workspace;
  const workspace = place && await openWorkspace(place.path);
  if (!workspace) {
    const mark = `${owner}.setup-${crypto.randomUUID()}`;
    const options = { dir, mark, signal, timeoutMs: SETUP_TIMEOUT_MS };
    return await runConfined(setup, {
      ...options,
      policy: await inUsersFolder(turn, policy, setup),
    });
  }
  // The workspace notes what a set-up makes, so that it never counts as work.
  const isUsersOwn = (): Promise<boolean> => Promise.resolve(false);
  const setUp = { dir, setup, copy, expose, owner, signal, isUsersOwn };
  await setUpWorkspace(workspace, { ...setUp, again: true });
  return { exitCode: 0, output: "The set-up has run.", timedOut: false };
}

/** It has the network, so it finds empty the files that a workspace would only get as copies. */
async function inUsersFolder(turn: ActiveTurn, policy: Policy, setup: string): Promise<Policy> {
  const { dir, copy } = turn.grant;
  const checkout = policy.checkout ?? dir;
  const top = turn.sandbox?.workspace?.path ?? checkout;
  const copied = await filesToCopy(checkout, { copy, folder: relative(top, dir) });
  const files = copied.length > 0 ? await listFiles(top) : [];
  const tracked = files.filter(({ state }) => state !== "new").map(({ path }) => path);
  const trust = { setup, whose: "members", isUsersOwn: false, top, copied, tracked } as const;
  return setUpPolicy({ ...policy, checkout }, trust);
}
