/** From JSON to a plan. An unknown key is left out, unless it seems meant as a real one. */
import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import { closest } from "../../grammar/suggest.ts";
import { readAccess } from "../../grammar/values.ts";
import { isObject, type JsonObject } from "../json.ts";
import { excerpt } from "../words.ts";
import { graphProblems } from "./check_plan.ts";
import type { Agent, Op, Plan } from "./plan.ts";

/** A plan can be used only if there are no problems. */
export interface ReadPlan {
  plan: Plan;
  problems: string[];
  /** The unknown keys that were left out. */
  ignored: string[];
}

const MOST = { agents: 400, ops: 1000 };
const REMARKS = /^([_$/].*|comments?|notes?|remarks?|title|name|description)$/;
/** What other tools call the same things. A lost `after` or `access` would go unseen. */
const SYNONYMS: Record<string, RegExp> = {
  after: /^(depend|deps?$|needs$|requires$|prereq|wait|blocked|before$|upstream$|parents?$)|after/i,
  access: /^(permission|read.?only|sandbox)|access/i,
  model: /^(provider|llm$|model)/i,
  task: /^(instructions?|prompt)$/i,
  agent: /^(agent.?id|assignee)$/i,
  ops: /^(operations|steps)$/i,
};
/** The keys that change what runs, and where each belongs. */
const PLACES = new Map([["after", "an op"], ["access", "an agent"], ["model", "an agent"]]);

type Findings = Omit<ReadPlan, "plan">;

export function readPlan(json: JsonObject): ReadPlan {
  const found: Findings = { problems: [], ignored: [] };
  const top = new Fields(json, "the plan", found);
  const task = top.text("task") ?? "";
  const agents = top.objects("agents", "agent").map(readAgent);
  const ops = top.objects("ops", "op").map(readOp);
  top.checkTheRest();
  const plan = { task, agents, ops };
  const problems = found.problems.length > 0 ? found.problems : graphProblems(plan);
  return { plan, problems, ignored: [...new Set(found.ignored)] };
}

export function warnOfIgnored({ ignored }: ReadPlan, warn: (text: string) => void): void {
  const keys = excerpt(ignored.map((key) => `"${key}"`).join(", "), 300);
  if (keys) warn(`these keys of the plan have no effect: ${keys}`);
}

function readAgent(fields: Fields): Agent {
  const id = fields.id("id");
  const [role, model] = [fields.text("role"), fields.text("model")?.trim()];
  const typed = fields.text("access");
  const access = readAccess(typed ?? "");
  if (typed && !access) fields.complain(`"access" must be one of ${ACCESS_LEVELS.join(", ")}`);
  fields.checkTheRest();
  return { id, role, model, access };
}

function readOp(fields: Fields): Op {
  const [id, agent] = [fields.id("id"), fields.id("agent")];
  const op = { id, agent, task: fields.text("task", true) ?? "", after: fields.ids("after") };
  fields.checkTheRest();
  return op;
}

/** The keys of one object. `null` and `""` count as absent. */
class Fields {
  readonly #json: JsonObject;
  readonly #name: string;
  readonly #found: Findings;
  readonly #known: string[] = [];

  constructor(json: JsonObject, name: string, found: Findings) {
    this.#json = json;
    this.#name = name;
    this.#found = found;
  }

  text(key: string, required = false): string | undefined {
    const value = this.#take(key, required);
    if (value === undefined || typeof value === "string") return value;
    this.complain(`"${key}" must be a string`);
  }

  id(key: string): string {
    const value = this.#take(key, true);
    return value === undefined ? "" : this.#asId(key, value);
  }

  ids(key: string): string[] {
    return [...new Set([this.#take(key) ?? []].flat().map((value) => this.#asId(key, value)))];
  }

  objects(key: keyof typeof MOST, noun: string): Fields[] {
    const list = this.#take(key, true) ?? [];
    if (!Array.isArray(list) || !list.every(isObject)) {
      this.complain(`"${key}" must be a list of objects`);
    } else if (list.length > MOST[key]) {
      this.complain(`${list.length} ${key} are over the limit of ${MOST[key]}`);
    } else {
      return list.map((json, i) => {
        const name = typeof json.id === "string" ? `"${excerpt(json.id, 70)}"` : i + 1;
        return new Fields(json, `${noun} ${name}`, this.#found);
      });
    }
    return [];
  }

  checkTheRest(): void {
    for (const key of Object.keys(this.#json)) {
      if (this.#known.includes(key) || REMARKS.test(key)) continue;
      const meant = this.#known.find((known) => SYNONYMS[known]?.test(key)) ??
        closest(key, this.#known);
      const place = PLACES.get(key);
      if (place) this.complain(`"${key}" belongs in ${place}`);
      else if (meant) this.complain(`unknown key "${excerpt(key, 70)}"; did you mean "${meant}"?`);
      else this.#found.ignored.push(key);
    }
  }

  complain(problem: string): void {
    this.#found.problems.push(`${this.#name}: ${problem}`);
  }

  #take(key: string, required = false): unknown {
    this.#known.push(key);
    const value = this.#json[key] ?? "";
    if (typeof value !== "string" || value.trim() !== "") return value;
    if (required) this.complain(`"${key}" is missing`);
  }

  #asId(key: string, value: unknown): string {
    if (typeof value === "string" || typeof value === "number") {
      return String(value).trim().normalize();
    }
    this.complain(`"${key}" must hold ids, as strings`);
    return "";
  }
}
