import { formatMember } from "../../grammar/edit.ts";
import { reasonOf } from "../../team/error.ts";
import { sessionsOfAllAccounts } from "../../team/observe/mod.ts";
import { realPath } from "../../team/base/platform/mod.ts";
import { providerNames } from "../../team/programs/process/mod.ts";
import { isoTime } from "../../team/time.ts";
import { excerpt } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { ago } from "../output/cells.ts";
import { printJson } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";

export default defineCommand({
  usage: "",
  about: "Paste a line into a teamfile to make that session a member.",
  examples: ["lmctl ls"],
  flags: { json: JSON_FLAG },
  arity: [0, 0],
  async run(args, { channel, cwd, caller: open }): Promise<void> {
    const caller = await open();
    const dir = realPath(cwd);
    const lists = await Promise.all(
      providerNames().map(async (provider) => {
        const sessions = await sessionsOfAllAccounts(caller, provider, dir).catch((thrown) => {
          channel.err(
            labelled("warning", `Cannot list ${provider}'s sessions: ${reasonOf(thrown)}`),
          );
          return [];
        });
        return sessions.map((session, i) => ({
          ...session,
          provider,
          alias: `${provider}-${i + 1}`,
        }));
      }),
    );
    const sessions = lists.flat();
    if (args.has("json")) {
      const json = sessions.map((
        { provider, id, account = null, model = null, title = null, updatedAt },
      ) => (
        { provider, sessionId: id, account, model, title, updatedAt: isoTime(updatedAt) }
      ));
      return printJson(channel, { dir, sessions: json });
    }
    if (sessions.length === 0) {
      channel.err(labelled("notice", "no provider has a session for this folder"));
    }
    for (const { alias, provider, account, id, title, updatedAt } of sessions) {
      // Double braces would read as an unfilled template.
      const gist = title && excerpt(title, 50).replace(/[\s{}]+/g, " ");
      const about = [updatedAt && ago(updatedAt), gist].filter(Boolean).join(": ");
      const line = formatMember({
        alias,
        provider,
        ...account && { account },
        sessionid: id,
        sessiondir: dir,
      });
      channel.out([line, about && styled("dim", ` # ${about}`)]);
    }
  },
});
