import { LmctlError } from "../../team/error.ts";
import { issueToken } from "../../team/observe/mod.ts";
import { findRelay } from "../../team/talk/mail/mod.ts";
import { isoTime } from "../../team/time.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";
import { labelled } from "../output/text.ts";
import { dashboardAddress } from "./view.ts";

export default defineCommand({
  usage: "",
  about: "An address works for 30 days, across restarts. Whoever has it can give work to any " +
    "member and approve its commands, so treat it as a password.",
  examples: ["lmctl serve open", "lmctl serve open --revoke"],
  flags: { revoke: { help: "End every earlier address" }, json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, caller }): Promise<void> {
    const revoke = args.has("revoke");
    const relay = findRelay();
    // An address that has leaked must be ended even while nothing is served.
    const issued = (relay || revoke) && await issueToken(await caller(), { revoke });
    if (!relay || !issued) {
      const ended = revoke ? "The earlier addresses are ended, but the" : "The";
      throw new LmctlError("invalid", `${ended} dashboard isn't running`, {
        hint: "`lmctl serve start` starts it, and prints an address",
      });
    }
    const { token, expiresAt, revoked } = issued;
    const address = dashboardAddress(relay.port, token);
    if (args.has("json")) {
      return printJson(channel, { address, expiresAt: isoTime(expiresAt), revoked });
    }
    channel.out(address);
    if (revoke) channel.progress(labelled("notice", "every earlier address is ended"));
  },
});
