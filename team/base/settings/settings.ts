import { ifExists, onDisk } from "../../error.ts";
import { homePath } from "../platform/mod.ts";
import { KEYS, overrideOf } from "./keys.ts";
import type { Settings } from "./setting_types.ts";

let latest: Settings | undefined;

/** The settings as they were last read, so that a slip made in the file since stops no work. */
export async function settingsInUse(): Promise<Settings> {
  return latest ?? await readSettings();
}

/** Reads the settings, and refuses a bad value or a mistyped key rather than run without it. */
export async function readSettings(): Promise<Settings> {
  const path = homePath("config.toml");
  const bytes = onDisk(`read ${path}`, () => ifExists(() => Deno.readFileSync(path)));
  // Most users set nothing, and their commands don't load the parser or the checks.
  const isSet = bytes || KEYS.some(overrideOf);
  const given = isSet ? await (await import("./check.ts")).checkSettings(path, bytes) : {};
  return latest = {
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
