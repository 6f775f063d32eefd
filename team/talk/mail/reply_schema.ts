/** Checks replies against a JSON Schema. The validator is loaded only when a schema is given. */
import type { ErrorObject, Options, ValidateFunction } from "npm:ajv@8.20.0";
import { LmctlError, reasonOf } from "../../error.ts";
import { isObject } from "../../json.ts";
import type { ReplySchema } from "../../turn/mod.ts";
import { excerpt } from "../../words.ts";

const PROBLEMS_SHOWN = 10;

/** Reads a schema's text. `source` names it in the error for one that is not sound. */
export async function readSchema(text: string, source: string): Promise<ReplySchema> {
  const refuse = (why: string): LmctlError =>
    new LmctlError("invalid", `Cannot use ${source} as a JSON Schema: ${excerpt(why, 500)}`);
  const parsed = parse(text);
  if ("problem" in parsed) throw refuse(`it isn't JSON: ${parsed.problem}`);
  const { value: json } = parsed;
  if (!isObject(json)) throw refuse('it must be an object, such as {"type": "object"}');
  const validate = await compile(json).catch((thrown) => Promise.reject(refuse(reasonOf(thrown))));
  return { json, read: (reply) => readReply(reply, validate) };
}

/** A schema that names no draft is read as 2020-12, or failing that as draft 7. */
async function compile(json: object): Promise<ValidateFunction> {
  const draft = "$schema" in json ? String(json.$schema) : undefined;
  // With `$async`, the validator would give a promise, which passes for a yes.
  const schema = { ...json, $schema: undefined, $async: undefined };
  // As in the standard, `format` and unknown keywords only describe a value.
  const options: Options = {
    strict: false,
    allErrors: true,
    logger: false,
    validateFormats: false,
  };
  const asDraft7 = async (): Promise<ValidateFunction> =>
    new (await import("npm:ajv@8.20.0")).Ajv(options).compile(schema);
  if (draft?.includes("draft-0")) return asDraft7();
  if (draft?.includes("2019-09")) {
    return new (await import("npm:ajv@8.20.0/dist/2019.js")).Ajv2019(options).compile(schema);
  }
  try {
    return new (await import("npm:ajv@8.20.0/dist/2020.js")).Ajv2020(options).compile(schema);
  } catch (thrown) {
    if (draft) throw thrown;
    return asDraft7();
  }
}

/** Models often put the JSON in a code block, or between two sentences. */
function readReply(reply: string, validate: ValidateFunction): ReturnType<ReplySchema["read"]> {
  const lastBlock = reply.split(/^[ \t]*```\w*[ \t]*\r?$/m).at(-2);
  const between = (open: string, close: string): string =>
    reply.slice(reply.indexOf(open), reply.lastIndexOf(close) + 1);
  // Only the longer counts, so that a part of the JSON is never taken for all of it.
  const inside = [between("{", "}"), between("[", "]")].sort((a, b) => b.length - a.length);
  for (const json of [reply, lastBlock ?? "", inside[0]]) {
    const parsed = parse(json);
    if ("problem" in parsed) continue;
    if (validate(parsed.value)) return { json: json.trim() };
    return { problem: (validate.errors ?? []).slice(0, PROBLEMS_SHOWN).map(describe).join("\n") };
  }
  return { problem: "the reply isn't JSON" };
}

function parse(text: string): { value: unknown } | { problem: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (thrown) {
    return { problem: reasonOf(thrown) };
  }
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail = params.additionalProperty ?? params.allowedValues ?? params.allowedValue;
  const named = detail === undefined ? "" : `: ${JSON.stringify(detail)}`;
  return excerpt(`${instancePath || "the reply"} ${message}${named}`, 300);
}
