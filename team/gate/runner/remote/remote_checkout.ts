/**
 * A place's checkout in a slot elsewhere. Its files are first written to a mirror here, so that
 * filters, submodules and copied files work as they do locally, and the slot needs no git.
 */
import { basename, join, relative } from "node:path";
import { entriesBetween, foldersAbove } from "../../../base/git/mod.ts";
import { removePath } from "../../../base/platform/mod.ts";
import { withWhatItMissed } from "../../../programs/process/mod.ts";
import type { Policy } from "../../../programs/sandbox/mod.ts";
import { SETUP_TIMEOUT_MS } from "../../../workspace/mod.ts";
import { type Checkout, logged } from "../checkout.ts";
import type { Preparation, StepOptions } from "../checkouts.ts";
import type { CleanCheckouts } from "../clean_checkouts.ts";
import { makeRoomFor } from "../find_hooks.ts";
import type { JobResult, Step } from "../runner.ts";
import { isLasting, isSetUpFor, type MadeFrom, staleFolders } from "../set_up_reuse.ts";
import { isTrouble } from "../slots.ts";
import type { Host } from "./host.ts";
import {
  CACHES,
  FILES,
  HOME,
  isIn,
  isMendable,
  keptCaches,
  NOTABLE,
  OBJECTS,
  policyThere,
  requireExposedPaths,
  unguarded,
} from "./layout.ts";
import { packFiles, packObjects, type Parcel } from "./parcel.ts";
import { quote, quoteAll } from "./session.ts";
import { RemoteStamps } from "./stamps.ts";

/** Lends a mirror that has the job's commit. With a `failure`, the commit can't be checked. */
export type MirrorLoan = <T>(
  work: (mirror: Checkout, failure?: JobResult) => Promise<T>,
) => Promise<T>;

/** What was made ready here for one job. */
interface Delivery extends Disposable {
  parcel: Parcel;
  packs: string[];
  copied: string[];
  /** The folders that the commit no longer has. */
  emptied: string[];
  setUp?: { command: string; madeFrom: MadeFrom; policy: Policy; withheld?: Parcel };
}

/** Each job adds a pack, and git looks through them all. */
const MOST_PACKS = 200;

export class RemoteCheckout {
  readonly host: Host;
  /** The top of its files over there. */
  readonly path: string;
  commit?: string;
  readonly #local: CleanCheckouts;
  readonly #folder: string;
  /** The same as `path`, from `#folder`. All paths here are from there, or from a mirror's home. */
  readonly #top: string;
  readonly #stamps: RemoteStamps;
  /** At `MOST_PACKS`, the next job has the whole folder made anew. */
  #packs = 0;
  #madeFrom?: MadeFrom;
  /** The tracked files that set-up changed, and the copied ones that are there now. */
  #dirty: string[] = [];
  #copied: string[] = [];
  /** Whether a set-up that an agent may have changed has had the package caches. */
  #areCachesInDoubt = false;
  /** As the mirror has them: what a check gets, and the values that no output may show. */
  #given?: { policy: Policy; secrets: Checkout["secrets"] };

  /** `name` is its folder's in the slot. */
  constructor(host: Host, local: CleanCheckouts, name: string) {
    this.host = host;
    this.#local = local;
    this.#folder = join(host.facts.root, name);
    this.#top = join(FILES, basename(local.options.checkout) || "project");
    this.path = join(this.#folder, this.#top);
    this.#stamps = new RemoteStamps(host.connection, name);
  }

  /** Makes it as good as a new checkout of a commit. If set-up fails, that is the result. */
  async prepare(job: Preparation, borrow: MirrorLoan): Promise<JobResult | undefined> {
    const { checkout, folder } = this.#local.options;
    if (!this.commit) await requireExposedPaths(this.host, this.#local.options);
    const changes = await entriesBetween(checkout, this.commit ?? job.commit, job.commit);
    const stale = staleFolders(changes);
    const outdated = [...changes.map(({ path }) => path), ...stale, ".git"]
      .map((path) => join(this.#top, path)).concat(this.#dirty);
    const looked = this.#packs < MOST_PACKS
      ? await this.#stamps.look(outdated, NOTABLE)
      : undefined;
    const found = looked?.damaged.every(isMendable) ? looked : undefined;
    const areCachesDamaged = found?.damaged.some((path) => isIn(path, CACHES)) ?? false;
    const withMade = !found || found.isMadeDamaged || areCachesDamaged || stale.length > 0 ||
      job.alwaysSetUp || !await isSetUpFor(checkout, this.#madeFrom, job.commit);
    const lacking = found && [...outdated, ...found.damaged];
    const packed = await borrow(async (mirror, failure) =>
      failure ?? await this.#pack(job, mirror, { lacking, withMade })
    );
    if (!("parcel" in packed)) return packed;
    using delivery = packed;
    job.signal.throwIfAborted();
    const isTrusted = delivery.setUp?.policy.installs?.credentials;
    // What an agent's code has put in a cache must not be run by a set-up that has the copied files.
    const dropsCaches = areCachesDamaged || (isTrusted && this.#areCachesInDoubt);
    const spared = found ? keptCaches(found, { outdated, withMade }) : [];
    const fill = `rmdir ${quoteAll(delivery.emptied)} 2>/dev/null || :
      ${dropsCaches ? `remove ${CACHES}` : ""}
      mkdir -p ${FILES} ${OBJECTS} ${HOME}/.cache ${CACHES}
      ${this.#unpacking(`mkdir -p ${quote(join(this.#top, folder))}`)}`;
    await this.host.connection.upload(delivery.parcel.path);
    await this.#stamps.renew(found && { outdated, spared, withMade }, fill, delivery.packs);
    this.#copied = delivery.copied;
    [this.commit, this.#dirty, this.#packs] = [job.commit, [], found ? this.#packs + 1 : 1];
    if (withMade) this.#madeFrom = undefined;
    if (!delivery.setUp) return undefined;
    this.#areCachesInDoubt = !isTrusted;
    return await this.#setUp(job, delivery.setUp);
  }

  /** Runs a command there, and keeps its output in a new log. `dir` is from the top. */
  async run(
    step: Step,
    command: string,
    options: StepOptions & { shownAs?: string },
  ): Promise<JobResult & { log: string }> {
    const { folder, listener } = this.#local.options;
    const { policy = this.#given?.policy, dir = folder, shownAs = command } = options;
    if (!policy) throw new TypeError("A checkout was used before it was prepared");
    const at = { host: this.host, folder: this.#folder, place: this.#local.options };
    const there = { ...policyThere(policy, at), dir: join(this.path, dir) };
    const start = { step, command: shownAs, where: this.host.where, listener, job: options };
    return await logged(start, async (output) => {
      const secrets = this.#given?.secrets;
      const result = await this.host.run(command, {
        ...options,
        ...output,
        secrets,
        policy: there,
      }).catch((thrown) => {
        throw isTrouble(thrown) ? thrown.with({ inCommand: true }) : thrown;
      });
      const { toExpose, ...explained } = withWhatItMissed(result, policy);
      // The paths and ports that it points to would be this machine's.
      const usable = toExpose?.filter((item) => item.startsWith("$") || item === "network");
      return this.host.confinement === "none" ? explained : { ...explained, toExpose: usable };
    });
  }

  /** Sends paths of the mirror anew, and those that set-up changed. They are from the top. */
  async send(mirror: Checkout, paths: readonly string[]): Promise<void> {
    const dirty = this.#dirty.filter((path) => this.#mirrorHas(mirror, path));
    const all = [...paths.map((path) => join(this.#top, path)), ...dirty];
    using parcel = await packFiles(mirror.home, all);
    await this.host.connection.upload(parcel.path);
    await this.host.connection.request(this.#unpacking(":", all), {});
  }

  async madeAmong(paths: readonly string[]): Promise<string[]> {
    const made = new Set(await this.#stamps.madeAmong(paths.map((path) => join(this.#top, path))));
    return paths.filter((path) => made.has(join(this.#top, path)));
  }

  /** Copied files are there only while a job is. */
  async removeCopies(): Promise<void> {
    const copied = this.#copied.splice(0).map((path) => join(this.#folder, path));
    if (copied.length === 0) return;
    const folders = { writable: [join(this.#folder, FILES)], readable: [] };
    const { connection } = this.host;
    // If this fails, the job's result stands, and the copies go with the whole slot.
    await connection.request(this.host.confinedForEach('rm -rf "$@"', folders, copied), {})
      .catch((thrown) => connection.lose(thrown));
  }

  async #pack(
    job: Preparation,
    mirror: Checkout,
    { lacking, withMade }: { lacking?: string[]; withMade: boolean },
  ): Promise<Delivery> {
    const { setup } = this.#local.options;
    this.#given = { policy: mirror.policy(), secrets: mirror.secrets };
    using parcels = new DisposableStack();
    const copied = (await mirror.copiedFiles()).map((path) => join(this.#top, path));
    let setUp: Delivery["setUp"];
    if (setup && withMade) {
      const policy = await mirror.policyOfSetUp(setup, job.commit);
      const hidden = policy.hidden?.map((path) => relative(mirror.home, path)) ?? [];
      const kept = copied.filter((path) => hidden.some((folder) => isIn(path, folder)));
      const withheld = kept.length > 0
        ? parcels.use(await packFiles(mirror.home, kept))
        : undefined;
      for (const path of kept) {
        makeRoomFor(mirror.home, path);
        Deno.writeTextFileSync(join(mirror.home, path), "");
      }
      setUp = { command: setup, madeFrom: mirror.madeFrom(setup, job.commit), policy, withheld };
    }
    const wanted = { ...job, had: lacking && this.commit };
    const objects = await packObjects(await this.#local.source(), wanted, mirror.home);
    const files = lacking?.filter((path) => this.#mirrorHas(mirror, path)) ?? [FILES];
    const parcel = parcels.use(
      await packFiles(mirror.home, [...files, ...copied, `${this.#top}/.git`, ...objects]),
    );
    const emptied = [...new Set(lacking?.flatMap(foldersAbove))]
      .filter((path) => isIn(path, FILES) && !this.#mirrorHas(mirror, path)).sort().reverse();
    const kept = parcels.move();
    const packs = objects.filter((path) => path.endsWith(".pack"));
    return { parcel, packs, copied, emptied, setUp, [Symbol.dispose]: () => kept.dispose() };
  }

  async #setUp(
    job: Preparation,
    { command, madeFrom, policy, withheld }: NonNullable<Delivery["setUp"]>,
  ): Promise<JobResult | undefined> {
    const result = await this.run("setup", command, {
      ...job,
      policy,
      timeoutMs: SETUP_TIMEOUT_MS,
    });
    if (result.exitCode !== 0) return { ...result, failedSetup: command };
    removePath(result.log);
    const found = await this.#stamps.look([], NOTABLE);
    const git = `${this.#top}/.git`;
    if (withheld) await this.host.connection.upload(withheld.path);
    const spared = [git, ...found ? unguarded(found) : []];
    await this.#stamps.takeAsMade(spared, CACHES, withheld ? this.#unpacking(":") : "");
    const damaged = found?.damaged ?? [];
    this.#dirty = damaged.filter((path) => isIn(path, FILES) && !isIn(path, git));
    const changed = {
      files: this.#dirty,
      git: [...damaged, ...found?.added.keys() ?? []].some((path) => isIn(path, git)),
    };
    if (!found?.damaged.every(isMendable)) this.#packs = MOST_PACKS;
    else if (isLasting(madeFrom, changed)) this.#madeFrom = madeFrom;
  }

  /** The script that unpacks what was uploaded, in the place of some paths. */
  #unpacking(then: string, replaced: readonly string[] = []): string {
    const writable = [FILES, OBJECTS].map((name) => join(this.#folder, name));
    const script = `cd ${quote(this.#folder)}; rm -rf "$@"; tar -xmof -; ${then}
      cd ${quote(this.#top)}; echo ${quote(writable[1])} >.git/objects/info/alternates`;
    // The index has the mirror's times, so git's plumbing would take every file as changed.
    const refresh = "git update-index -q --refresh >/dev/null 2>&1 </dev/null || :";
    const whole = `${script}\n${this.host.facts.git ? refresh : ""}`;
    const unpack = this.host.confined(whole, { writable, readable: [] }, replaced);
    return `${unpack} <"$own/in"; rm "$own/in"`;
  }

  /** The mirror's own list is asked, since a path may lead through a link to anywhere. */
  #mirrorHas(mirror: Checkout, path: string): boolean {
    return path === FILES || (isIn(path, FILES) && mirror.hadFile(relative(this.#top, path)));
  }
}
