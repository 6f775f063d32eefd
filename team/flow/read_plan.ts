/** From JSON to a plan. A key that isn't understood is refused: a lost `after` would go unseen. */
import { ACCESS_LEVELS } from "../../grammar/keys.ts";
import { closest } from "../../grammar/suggest.ts";
import { isObject, type JsonObject } from "../inbox/json_object.ts";
import { excerpt } from "../words.ts";
import { graphProblems } from "./check_plan.ts";
import type { Agent, Op, Plan } from "./plan.ts";

/** A plan can be used only if there are no problems. */
export interface ReadPlan {
  plan: Plan;
  problems: string[];
}

const MOST = { agents: 400, ops: 1000 };
const REMARKS = /^([_$/].*|comments?|notes?|remarks?|title|name|description)$/;
/** What other tools call the same things. */
const MEANT = new Map([
  ...["depends_on", "dependsOn", "deps", "needs"].map((key) => [key, "after"] as const),
  ...["instruction", "prompt"].map((key) => [key, "task"] as const),
  ["agent_id", "agent"],
  ["operations", "ops"],
]);

export function readPlan(json: JsonObject): ReadPlan {
  const problems: string[] = [];
  const top = new Fields(json, "the plan", problems);
  const task = top.text("task") ?? "";
  const agents = top.objects("agents", "agent").map(readAgent);
  const ops = top.objects("ops", "op").map(readOp);
  top.refuseTheRest();
  const plan = { task, agents, ops };
  return { plan, problems: problems.length > 0 ? problems : graphProblems(plan) };
}

function readAgent(fields: Fields): Agent {
  const id = fields.id("id");
  const [role, model] = [fields.text("role"), fields.text("model")?.trim()];
  const typed = fields.text("access");
  const access = ACCESS_LEVELS.find((level) => level === typed?.trim().toLowerCase());
  if (typed && !access) fields.complain(`"access" must be one of ${ACCESS_LEVELS.join(", ")}`);
  fields.refuseTheRest();
  return { id, role, model, access };
}

function readOp(fields: Fields): Op {
  const [id, agent] = [fields.id("id"), fields.id("agent")];
  const op = { id, agent, task: fields.text("task", true) ?? "", after: fields.ids("after") };
  fields.refuseTheRest();
  return op;
}

/** The keys of one object. `null` and `""` count as absent. */
class Fields {
  readonly #json: JsonObject;
  readonly #name: string;
  readonly #problems: string[];
  readonly #known: string[] = [];

  constructor(json: JsonObject, name: string, problems: string[]) {
    this.#json = json;
    this.#name = name;
    this.#problems = problems;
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
        return new Fields(json, `${noun} ${name}`, this.#problems);
      });
    }
    return [];
  }

  refuseTheRest(): void {
    for (const key of Object.keys(this.#json)) {
      if (this.#known.includes(key) || REMARKS.test(key)) continue;
      const meant = MEANT.get(key) ?? closest(key, this.#known);
      const advice = meant ? `did you mean "${meant}"?` : `the keys are ${this.#known.join(", ")}`;
      this.complain(`unknown key "${excerpt(key, 70)}"; ${advice}`);
    }
  }

  complain(problem: string): void {
    this.#problems.push(`${this.#name}: ${problem}`);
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
