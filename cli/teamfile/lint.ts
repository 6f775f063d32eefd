import { withPositions } from "../../grammar/position.ts";
import { shortPath } from "../../team/base/platform/mod.ts";
import { findTeamfile, type Linted, lintNamed } from "../../team/members/teamfile/mod.ts";
import { count } from "../../team/words.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson, printLines } from "../output/channel.ts";
import { labelled, styled } from "../output/text.ts";
import { lintReport } from "./lint_report.ts";

export default defineCommand({
  usage: "[FILE…]",
  about: "It calls no provider and uses no network. Errors give exit code 1; warnings don't.",
  examples: ["lmctl lint team.lmctl", "lmctl lint --fix *.lmctl"],
  flags: { fix: { help: "Mend the problems that have exactly one answer" }, json: JSON_FLAG },
  arity: [0, Infinity],
  async run(args, { channel, cwd }): Promise<number> {
    const json = args.has("json");
    const { positionals } = args;
    const names = positionals.length > 0 ? positionals : [shortPath(findTeamfile({ cwd }), cwd)];
    if (!json) channel.out(labelled("notice", "checking teamfile and models ..."));

    const results: [name: string, linted: Linted][] = [];
    for (const name of new Set(names)) {
      const linted = await lintNamed(cwd, name, { fix: args.has("fix") });
      results.push([name, linted]);
      if (json) continue;
      for (const { message } of linted.fixed ?? []) {
        channel.out(labelled("notice", `fixed in ${name}: ${message}`));
      }
      printLines(channel, lintReport(name, linted));
    }

    const all = results.flatMap(([, linted]) => linted.diagnostics);
    const errors = all.filter(({ severity }) => severity === "error").length;
    if (json) {
      const diagnostics = results.flatMap(([file, { text, diagnostics }]) =>
        withPositions(text, diagnostics).map((each) => ({ file, ...each }))
      );
      printJson(channel, { ok: errors === 0, diagnostics });
    } else {
      const warnings = all.length - errors;
      channel.out(labelled("notice", `${count(errors, "error")}, ${count(warnings, "warning")}`));
      if (errors === 0) channel.out(styled("green", "ok"));
    }
    return errors === 0 ? 0 : 1;
  },
});
