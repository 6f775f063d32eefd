import type { RelayInfo } from "../../team/talk/mail/mod.ts";
import { isoTime, localTime } from "../../team/time.ts";

export function relayLine(relay: RelayInfo | undefined): string {
  if (!relay) return "The relay is not running.";
  const { pid, port, since, draining } = relay;
  const idle = draining ? "" : " Its queue is off.";
  return `The relay is running: pid ${pid}, port ${port}, since ${localTime(since)}.${idle}`;
}

export function relayJson(relay: RelayInfo | undefined): object {
  const { pid = null, port = null, draining = false } = relay ?? {};
  return { running: relay !== undefined, pid, port, draining, since: isoTime(relay?.since) };
}

/** The dashboard's page, with a token. It is to be shown to the operator, and kept nowhere. */
export function dashboardAddress(port: number, token: string): string {
  return `http://127.0.0.1:${port}/?token=${token}`;
}
