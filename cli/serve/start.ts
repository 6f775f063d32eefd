import { LmctlError, reasonOf } from "../../team/error.ts";
import {
  announceRelay,
  lastRelay,
  lockRelay,
  queuedNames,
  type RelayEvent,
  runRelay,
} from "../../team/talk/mail/mod.ts";
import { changeStamp, issueToken } from "../../team/observe/mod.ts";
import type { Caller } from "../../team/programs/runtime/mod.ts";
import { labelOf } from "../../team/members/teamfile/mod.ts";
import { localTime, sleep } from "../../team/time.ts";
import { defineCommand } from "../command.ts";
import { Dashboard } from "../dashboard/server.ts";
import type { Channel } from "../output/channel.ts";
import { labelled, styled, type Text } from "../output/text.ts";
import { dashboardAddress } from "./view.ts";

const DEFAULT_PORT = 8787;
const STORE_CHECK_MS = 1000;

export default defineCommand({
  usage: "",
  about: "It runs in the foreground, one for each LMCTL_HOME. It delivers queued mail as soon as " +
    "its receiver is free, and queues the reply back to the sender. It also serves the " +
    "dashboard on 127.0.0.1, and prints a new address for it. An address works for 30 days.",
  examples: ["lmctl serve start --port 8787"],
  flags: {
    port: { value: "N", help: `The dashboard's port (default ${DEFAULT_PORT}; 0 picks one)` },
  },
  arity: [0, 0],
  async run(args, { channel, inTurn, caller: open }): Promise<void> {
    if (inTurn) {
      throw new LmctlError("access_denied", "The relay is started by a person, not a turn");
    }
    const port = args.count("port", 0);
    if (port !== undefined && port > 65535) {
      throw new LmctlError("usage", `--port is ${port}, but must be at most 65535`);
    }
    const caller = await open();
    const { runtime, signal } = caller;
    using _only = lockRelay();
    using dashboard = port ? new Dashboard(caller, port) : onFreePort(caller, channel, port);
    const { token } = await issueToken(caller);
    announceRelay(runtime, dashboard.port);
    channel.out(`Dashboard: ${dashboardAddress(dashboard.port, token)}`);
    try {
      while (true) {
        await relay(caller, channel);
        announceRelay(runtime, dashboard.port);
      }
    } catch (thrown) {
      if (!signal.aborted) throw thrown;
    }
    await runtime.idle();
  },
});

/**
 * Mail must not stand still because another program, or another home's relay, has the port. Of the
 * free ones, the last relay's comes first, since earlier addresses lead there.
 */
function onFreePort(caller: Caller, channel: Channel, asked = DEFAULT_PORT): Dashboard {
  for (const port of new Set([asked, lastRelay()?.port])) {
    try {
      if (port) return new Dashboard(caller, port);
    } catch (thrown) {
      channel.progress(labelled("notice", `${reasonOf(thrown)}; taking a free one`));
    }
  }
  return new Dashboard(caller, 0);
}

/** It ends when the queue is turned on or off. */
async function relay(caller: Caller, channel: Channel): Promise<void> {
  if (caller.runtime.settings.mailboxQueueEnabled) {
    channel.progress(labelled("notice", `the relay is running (pid ${Deno.pid}); Ctrl-C stops it`));
    return runRelay(caller, (event) => channel.progress(logLine(event)));
  }
  channel.progress(labelled("notice", "open that address in your browser; Ctrl-C stops this"));
  const way = "mailbox_queue_enabled = true in config.toml turns it on";
  channel.progress(
    labelled("notice", `the mail queue is off, so there is nothing to drain; ${way}`),
  );
  while (!caller.runtime.settings.mailboxQueueEnabled) {
    await sleep(STORE_CHECK_MS, caller.signal);
    // This throws once the store is deleted, which the dashboard would otherwise go on showing.
    changeStamp(caller);
  }
}

function logLine(event: RelayEvent): Text {
  const { sender, receiver } = event.lane;
  const names = queuedNames(event.lane);
  return [
    styled("dim", `${localTime(Date.now())} `),
    "error" in event ? styled("yellow", event.type) : event.type,
    ` ${names.join(", ")}: ${labelOf(sender)} → ${labelOf(receiver)}`,
    "error" in event ? `: ${event.error.explanation}` : "",
  ];
}
