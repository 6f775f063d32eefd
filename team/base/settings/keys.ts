/** The keys of `config.toml`. */
export const KEYS = [
  "mailbox_queue_enabled",
  "max_call_depth",
  "max_mail_hops",
  "daily_budget_usd",
  "notify",
  "keep_warm",
  "max_warm",
  "sandbox",
  "runner",
] as const;

/** The value of a key's environment variable, unless it is unset or empty. */
export function overrideOf(key: string): string | undefined {
  return Deno.env.get(`LMCTL_${key.toUpperCase()}`) || undefined;
}
