/** How often a run that follows looks at the forge. */
export function lookEveryMs(): number {
  return secondsIn("LMCTL_LOOK_SECONDS", 60);
}

/** How long a request to the remote may stay silent. GitHub gives up on one after ten seconds. */
export function patienceMs(): number {
  return secondsIn("LMCTL_REMOTE_TIMEOUT_SECONDS", 45);
}

function secondsIn(variable: string, usual: number): number {
  const seconds = Number(Deno.env.get(variable));
  return (seconds > 0 ? seconds : usual) * 1000;
}
