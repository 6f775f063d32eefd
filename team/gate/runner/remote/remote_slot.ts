/** A slot elsewhere. It has one connection, and a checkout for each place that it has served. */
import { join } from "node:path";
import type { Checkout } from "../checkout.ts";
import type { Preparation, ReadyCheckout } from "../checkouts.ts";
import type { CleanCheckouts, JobSlot } from "../clean_checkouts.ts";
import { selfContained } from "../find_hooks.ts";
import type { Job, JobPlace, JobResult } from "../runner.ts";
import { Connection } from "./connection.ts";
import { asHere, fetchFiles } from "./fetch_files.ts";
import { Host } from "./host.ts";
import { RemoteCheckout } from "./remote_checkout.ts";
import { quoteAll } from "./session.ts";
import { requireProgram, runAtTheEnd, type Transport, trouble } from "./transport.ts";

/** Packing is all work for this machine's processor, and each at once needs a mirror of its own. */
const MOST_PACKING = 2;
const packing: Promise<unknown>[] = Array(MOST_PACKING).fill(Promise.resolve());
let turn = 0;

/** `needsNetwork` is asked again later, since a run may come to a place with a set-up. */
export async function openSlot(
  transport: Transport,
  needsNetwork: () => boolean,
  signal: AbortSignal,
): Promise<JobSlot> {
  requireProgram(transport);
  const name = `lmctl-${crypto.randomUUID().slice(0, 8)}`;
  const network = !transport.canBeOffline || needsNetwork();
  await using opening = new AsyncDisposableStack();
  if (transport.removal) opening.defer(runAtTheEnd(transport.removal(name)));
  const command = await transport.command({ name, network, signal });
  signal.throwIfAborted();
  const connection = new Connection(transport, name, command);
  opening.defer(() => connection.close());
  const giveUp = (): void => connection.lose(signal.reason);
  signal.addEventListener("abort", giveUp);
  const host = await Host.meet(transport, name, connection)
    .finally(() => signal.removeEventListener("abort", giveUp));
  const opened = opening.move();
  const checkouts = new Map<JobPlace, RemoteCheckout>();
  return {
    get isOpen(): boolean {
      return connection.isOpen && (network || !needsNetwork());
    },
    readiness(place: JobPlace, commit: string): number {
      const has = checkouts.get(place)?.commit;
      return has === commit ? 2 : has ? 1 : 0;
    },
    at(local: CleanCheckouts): ReturnType<JobSlot["at"]> {
      const remote = checkouts.get(local.options) ??
        new RemoteCheckout(host, local, `place-${checkouts.size}`);
      checkouts.set(local.options, remote);
      return {
        run: (job) => run(remote, local, job),
        use: (job, work) => use(remote, local, job, work),
      };
    },
    close: () => opened.disposeAsync(),
  };
}

/** A check has a mirror only while its files are packed, so that many slots share a few. */
async function run(remote: RemoteCheckout, local: CleanCheckouts, given: Job): Promise<JobResult> {
  const job = { ...given, commit: await local.idOf(given) };
  await using _copies = { [Symbol.asyncDispose]: () => remote.removeCopies() };
  const failure = await remote.prepare(job, (work) => {
    const lane = turn++ % MOST_PACKING;
    const packed = packing[lane].then(() => local.mirrors().use(job, work));
    packing[lane] = packed.then(() => {}, () => {});
    return packed;
  });
  return failure ?? await remote.run("check", job.command, job);
}

/** Hooks keep their mirror, where the gate reads what they have done. */
function use<T>(
  remote: RemoteCheckout,
  local: CleanCheckouts,
  job: Preparation,
  work: (checkout: ReadyCheckout, failure?: JobResult) => T | Promise<T>,
): Promise<T> {
  return local.mirrors().use(job, async (mirror, problem) => {
    await using _copies = { [Symbol.asyncDispose]: () => remote.removeCopies() };
    const commit = mirror.commit ?? job.commit;
    const failure = await remote.prepare({ ...job, commit }, (pack) => pack(mirror, problem));
    return await work(problem ? mirror : throughMirror(remote, mirror), failure);
  });
}

function throughMirror(remote: RemoteCheckout, mirror: Checkout): ReadyCheckout {
  const { host } = remote;
  const folders = { here: mirror.path, there: remote.path };
  return {
    path: mirror.path,
    files: mirror.files,
    commit: mirror.commit,
    usable: selfContained,
    fetch: (paths) => fetchFiles(host, paths, folders),
    pathHere: (path) => asHere(path, folders),
    async hadFiles(paths): Promise<Set<string>> {
      const made = paths.length > 0 ? await remote.madeAmong(paths) : [];
      return (await mirror.hadFiles(paths)).union(new Set(made));
    },
    async runHook({ name, args, hooks }, options): Promise<JobResult & { log: string }> {
      // The user may have made a tracked hook executable without committing that.
      const programs = hooks.names.map((each) => join(hooks.hooksPath, each));
      const tracked = [...programs, ...hooks.places].filter((path) =>
        mirror.files.entries.has(path)
      );
      await remote.send(mirror, [".git", ...hooks.files.keys(), ...tracked]);
      const program = join(hooks.hooksPath, name);
      // A host's git may be too old for `git hook run`.
      const command = quoteAll([`./${program}`, ...args]);
      const result = await remote.run("hook", command, { ...options, dir: "", shownAs: name });
      if (result.exitCode === 0 || host.facts.git || !/\bgit\b.*not found/.test(result.output)) {
        return result;
      }
      throw trouble(host.where, `it has no git, which the ${name} hook needs`);
    },
  };
}
