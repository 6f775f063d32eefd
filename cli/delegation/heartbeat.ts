/** How often a long call shows that it is alive. Providers kill a tool that stays silent. */
export function heartbeatMs(): number {
  const seconds = Number(Deno.env.get("LMCTL_HEARTBEAT_SECONDS"));
  return (seconds > 0 ? seconds : 60) * 1000;
}
