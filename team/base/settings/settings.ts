import { asError, ifExists, type LmctlError, onDisk } from "../../error.ts";
import { sleep } from "../../time.ts";
import { homePath } from "../platform/mod.ts";
import { KEYS, overrideOf } from "./keys.ts";
import type { Settings } from "./setting_types.ts";

/** An editor may empty or remove the file as it saves, and that must not lift a cap for a moment. */
const SAVING_MS = 50;

let latest: LiveSettings | undefined;

/** The settings of a process that goes on while the file is edited. */
export class LiveSettings {
  readonly path: string;
  /** The last that could be read, so that a slip made in the file since stops no work. */
  current: Settings;
  /** Why the file as it is now isn't obeyed. */
  problem?: LmctlError;
  #source: string;
  #reading: Promise<void> = Promise.resolve();

  private constructor(path: string, source: string, settings: Settings) {
    this.path = path;
    this.#source = source;
    this.current = settings;
  }

  /** It refuses a bad value or a mistyped key rather than run without it. */
  static async open(): Promise<LiveSettings> {
    const path = homePath("config.toml");
    const bytes = bytesOf(path);
    return latest = new LiveSettings(path, sourceOf(bytes), await settingsIn(path, bytes));
  }

  /** Takes up any change. Without one, it costs a read of the file. */
  refresh(): Promise<void> {
    return this.#reading = this.#reading.then(() => this.#read());
  }

  async #read(): Promise<void> {
    try {
      if (sourceOf(bytesOf(this.path)) === this.#source) return;
      await sleep(SAVING_MS);
      const bytes = bytesOf(this.path);
      this.#source = sourceOf(bytes);
      this.current = await settingsIn(this.path, bytes);
      this.problem = undefined;
    } catch (thrown) {
      this.problem = asError(thrown);
      // A file that couldn't be opened may come back as it was.
      if (this.problem.kind === "storage") this.#source = "";
    }
  }
}

/** The settings as they are now, or as they last were if the file has an error since. */
export async function settingsInUse(): Promise<Settings> {
  if (!latest) return (await LiveSettings.open()).current;
  await latest.refresh();
  return latest.current;
}

/** The settings as they are now. It throws if the file has an error. */
export async function readSettings(): Promise<Settings> {
  const path = homePath("config.toml");
  return await settingsIn(path, bytesOf(path));
}

function bytesOf(path: string): Uint8Array | undefined {
  return onDisk(`read ${path}`, () => ifExists(() => Deno.readFileSync(path)));
}

function sourceOf(bytes: Uint8Array | undefined): string {
  return JSON.stringify([bytes?.toHex(), ...KEYS.map(overrideOf)]);
}

async function settingsIn(path: string, bytes: Uint8Array | undefined): Promise<Settings> {
  // Most users set nothing, and their commands don't load the parser or the checks.
  const isSet = bytes || KEYS.some(overrideOf);
  const given = isSet ? await (await import("./check.ts")).checkSettings(path, bytes) : {};
  return {
    mailboxQueueEnabled: given.mailbox_queue_enabled ?? false,
    maxCallDepth: given.max_call_depth ?? 8,
    maxMailHops: given.max_mail_hops ?? 32,
    dailyBudgetUsd: given.daily_budget_usd,
    notify: given.notify,
    keepWarmMs: given.keep_warm ?? 5 * 60_000,
    maxWarm: given.max_warm ?? 8,
    sandbox: given.sandbox ?? true,
    runner: given.runner ?? ["local"],
    runners: given.runners ?? Object.create(null),
    prices: given.prices ?? new Map(),
    accounts: given.accounts ?? new Map(),
    mcpServers: given.mcpServers ?? new Map(),
  };
}
