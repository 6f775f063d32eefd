import { askQuestion } from "../../team/turn/ask/mod.ts";
import { parseJson } from "../../team/json.ts";
import { defineCommand, JSON_FLAG } from "../command.ts";
import { printJson } from "../output/channel.ts";

const GO_ON = "An answer will come with a later message. Until then, do what doesn't depend on " +
  "it, and say in your reply what is left open.";

export default defineCommand({
  usage: '"QUESTION"',
  about:
    "If the person gave --ask, it waits and prints the answer. Otherwise it returns at once, " +
    "and the question stays open.",
  examples: ['lmctl ask "Which database?" --choices Postgres,SQLite'],
  flags: {
    choices: { value: "A,B", help: "The answers that you suggest, with commas or as a JSON list" },
    json: JSON_FLAG,
  },
  arity: [1, 1],
  async run(args, { channel, caller }): Promise<void> {
    const result = await askQuestion(await caller(), {
      text: args.positionals[0],
      choices: choicesIn(args.text("choices") ?? ""),
      gone: channel.gone,
    });
    if (args.has("json")) return printJson(channel, result);
    if (result.status === "answered") return channel.out(result.answer);
    const why = result.status === "no_answer"
      ? "There was no answer in time"
      : "Nobody is there to answer";
    channel.out(`${why}. Your question is recorded as ${result.id}. ${GO_ON}`);
  },
});

/** In a JSON list, a choice can have a comma in it. */
function choicesIn(text: string): string[] {
  const listed = parseJson(text).list().map((choice) => choice.string() ?? String(choice.value));
  return listed.length > 0 ? listed : text.split(",");
}
