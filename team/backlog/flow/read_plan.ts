/** Reads a plan from JSON. An unknown key is left out, unless it seems meant as a real one. */
import * as v from "npm:valibot@1.6.0";
import { globProblem, readGlobs } from "../../../grammar/globs.ts";
import { ACCESS_LEVELS } from "../../../grammar/keys.ts";
import { closest } from "../../../grammar/suggest.ts";
import { MAX_ROUNDS, readAccess, readRounds } from "../../../grammar/values.ts";
import { isObject, type JsonObject } from "../../json.ts";
import { excerpt } from "../../words.ts";
import { graphProblems } from "./check_plan.ts";
import type { Plan } from "./plan.ts";

/** A plan can be used only if there are no problems. */
export interface ReadPlan {
  plan: Plan;
  problems: string[];
  /** The unknown keys that were left out. */
  ignored: string[];
}

const TEXT = v.string("must be a string");
const ID = v.pipe(
  v.union([v.string(), v.number()], "must hold ids, as strings"),
  v.transform((id) => String(id).trim().normalize()),
);
const IDS = v.pipe(
  v.unknown(),
  v.transform((oneOrMany) => [oneOrMany].flat()),
  v.array(ID),
  v.transform((ids) => [...new Set(ids)]),
);
const LEVEL = v.picklist(ACCESS_LEVELS, `must be one of ${ACCESS_LEVELS.join(", ")}`);
const MISSING = "is missing";

const PLAN = v.object(
  { task: v.optional(TEXT, ""), agents: listOf("agents", 400), ops: listOf("ops", 1000) },
  MISSING,
);
const AGENT = v.object({
  id: ID,
  role: v.optional(TEXT),
  model: v.optional(v.pipe(TEXT, v.trim())),
  access: v.optional(v.pipe(TEXT, v.transform(readAccess), LEVEL)),
}, MISSING);
const GLOBS = v.pipe(
  v.union([v.string(), v.array(v.string())], "must hold globs, as strings"),
  v.transform((globs) => [globs].flat().join(",")),
  v.check((list) => !globProblem(list), ({ input }) => `is wrong: ${globProblem(input)}`),
  v.transform(readGlobs),
);
const ROUNDS = v.pipe(
  v.unknown(),
  v.transform((rounds) => readRounds(String(rounds))),
  v.number(`must be a whole number from 1 to ${MAX_ROUNDS}`),
);
const OP = v.object({
  id: ID,
  agent: ID,
  task: TEXT,
  after: v.optional(IDS, []),
  check: v.optional(TEXT),
  review: v.optional(ID),
  protect: v.optional(GLOBS),
  rounds: v.optional(ROUNDS),
}, MISSING);

const REMARKS = /^([_$/].*|comments?|notes?|remarks?|title|name|description)$/;
/** What other tools call the same things. Ignoring one would silently change what runs. */
const SYNONYMS: Record<string, RegExp> = {
  after: /^(depend|deps?$|needs$|requires$|prereq|wait|blocked|before$|upstream$|parents?$)|after/i,
  access: /^(permission|read.?only|sandbox)|access/i,
  model: /^(provider|llm$|model)/i,
  task: /^(instructions?|prompt)$/i,
  agent: /^(agent.?id|assignee)$/i,
  check: /^(tests?|verify|checks)$/i,
  ops: /^(operations|steps)$/i,
};
/** The keys that change what runs, and where each belongs. */
const PLACES = new Map([
  ["after", "an op"],
  ["access", "an agent"],
  ["model", "an agent"],
  ...["check", "review", "protect", "rounds"].map((key) => [key, "an op"] as const),
]);

type Shape<T> = v.GenericSchema<unknown, T> & { entries: v.ObjectEntries };

export function readPlan(json: JsonObject): ReadPlan {
  const problems: string[] = [];
  const ignored = new Set<string>();
  const read = <T>(schema: Shape<T>, object: JsonObject, name: string): T[] => {
    const result = v.safeParse(schema, withoutBlanks(object));
    const found = result.issues?.map(describe) ?? [];
    const known = Object.keys(schema.entries);
    for (const key of Object.keys(object)) {
      if (known.includes(key) || REMARKS.test(key)) continue;
      const mistake = mistakeIn(key, known);
      if (mistake) found.push(mistake);
      else ignored.add(key);
    }
    for (const problem of found) problems.push(`${name}: ${problem}`);
    return result.success ? [result.output] : [];
  };
  const readList = <T>(noun: "agent" | "op", schema: Shape<T>): T[] =>
    v.parse(v.fallback(PLAN.entries[`${noun}s`], []), json[`${noun}s`]).flatMap((given, i) => {
      // A teamfile calls it `reviewer`, and the flag `--review`.
      const { reviewer, ...rest } = given;
      const item = noun === "op" && reviewer !== undefined ? { review: reviewer, ...rest } : given;
      const name = typeof given.id === "string" ? `"${excerpt(given.id, 70)}"` : i + 1;
      return read(schema, item, `${noun} ${name}`);
    });
  const task = read(PLAN, json, "the plan").at(0)?.task ?? "";
  const plan = { task, agents: readList("agent", AGENT), ops: readList("op", OP) };
  return {
    plan,
    problems: problems.length > 0 ? problems : graphProblems(plan),
    ignored: [...ignored].sort(),
  };
}

export function warnOfIgnored({ ignored }: ReadPlan, warn: (text: string) => void): void {
  const keys = excerpt(ignored.map((key) => `"${key}"`).join(", "), 300);
  if (keys) warn(`these keys of the plan have no effect: ${keys}`);
}

function listOf(key: string, most: number): v.GenericSchema<JsonObject[]> {
  const isList = (value: unknown): boolean => Array.isArray(value) && value.every(isObject);
  return v.pipe(
    v.custom<JsonObject[]>(isList, "must be a list of objects"),
    v.maxLength(most, ({ received }) => `${received} ${key} are over the limit of ${most}`),
  );
}

/** `null` and blank text count as absent. */
function withoutBlanks(object: JsonObject): JsonObject {
  const isGiven = (value: unknown): boolean => typeof value !== "string" || value.trim() !== "";
  return Object.fromEntries(Object.entries(object).filter(([, value]) => isGiven(value ?? "")));
}

function describe({ type, path, message }: v.BaseIssue<unknown>): string {
  return type === "max_length" ? message : `"${path?.[0].key}" ${message}`;
}

/** What is wrong with an unknown key, if it seems meant as a real one. */
function mistakeIn(key: string, known: string[]): string | undefined {
  if (PLACES.has(key)) return `"${key}" belongs in ${PLACES.get(key)}`;
  const meant = known.find((name) => SYNONYMS[name]?.test(key)) ?? closest(key, known);
  return meant && `unknown key "${excerpt(key, 70)}"; did you mean "${meant}"?`;
}
