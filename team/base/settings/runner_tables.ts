/** The `[runners.NAME]` tables of `config.toml`. Their values go on other programs' command lines. */
import * as v from "npm:valibot@1.6.0";
import { readNames } from "../../../grammar/account_values.ts";
import { readSwitch } from "../../../grammar/values.ts";
import type { RunnerSettings } from "./setting_types.ts";
import { isTable } from "./toml.ts";

/** The keys of each kind of runner. */
const KINDS = {
  ssh: ["ssh", "slots", "sandbox"],
  kubernetes: ["kubernetes", "image", "slots", "cpu", "memory"],
  container: ["image", "engine", "slots", "cpu", "memory"],
};

export const RUNNER_KEYS: readonly string[] = [...new Set(Object.values(KINDS).flat())];
export const CLUSTER_KEYS: readonly string[] = ["context", "namespace"];

export const RUNNER_NAME = v.pipe(
  v.string(),
  v.regex(/^[a-z\d][\w-]{0,39}$/i, "named in at most 40 letters, digits, - and _"),
  v.regex(/^(?!local$)/i, "named otherwise, since local is this machine"),
);

function name(form: RegExp, expected: string): v.GenericSchema<string> {
  return v.pipe(v.string(`${expected}, in quotes`), v.trim(), v.regex(form, expected));
}

/** A value that may be written with or without quotes. */
function text(form: RegExp, expected: string): v.GenericSchema<unknown, string> {
  return v.pipe(
    v.union([v.string(), v.number(), v.boolean()], expected),
    v.transform((value) => String(value).trim()),
    v.regex(form, expected),
  );
}

const HOSTS = 'a list of hosts, such as ["build1", "me@build2"]';
const HOST = v.pipe(
  v.string(HOSTS),
  v.trim(),
  v.regex(/^(?!.*[@/]-)[\w:][\w.@:/%[\]+-]*$/, `${HOSTS}; options go in ~/.ssh/config`),
  v.regex(/^(?![^:]*:\d+$)/, 'a list of hosts; one with a port is written "ssh://build1:2222"'),
);
const CORES = 'a number of cores, such as 2 or "500m"';
const SLOTS = "a whole number from 1 to 1000";
const SIZE = /^(\d+(?:\.\d+)?)\s?([mgt])(i?)b?$/i;
const MEMORY = 'a size with its unit, such as "4Gi" or "512Mi"';
const FIELDS = v.partial(v.strictObject({
  ssh: v.pipe(
    v.unknown(),
    v.transform((value) => typeof value === "string" ? readNames(value) : value),
    v.array(HOST, HOSTS),
    v.nonEmpty(HOSTS),
  ),
  kubernetes: v.pipe(
    v.custom<object>(isTable, 'a table, such as { namespace = "agents" }, or {}'),
    v.partial(v.strictObject({
      context: name(/^[^-\p{Cc}]\P{Cc}*$/u, "the name of one of kubectl's contexts"),
      namespace: name(/^(?!-)[a-z\d-]{1,63}(?<!-)$/, "a name in lower-case letters, digits and -"),
    })),
  ),
  image: name(/^[a-z\d][\w./:@-]*$/i, 'the name of an image, such as "node:22"'),
  engine: v.pipe(
    v.unknown(),
    v.transform(lowerCase),
    v.picklist(["docker", "podman"], '"docker" or "podman"'),
  ),
  slots: v.pipe(text(/^[1-9]\d*$/, SLOTS), v.transform(Number), v.maxValue(1000, SLOTS)),
  sandbox: v.pipe(text(/./, "true or false"), v.transform(readSwitch), v.boolean("true or false")),
  // To a container engine, a limit of 0 is no limit.
  cpu: v.pipe(text(/^(\d+m|\d*\.?\d{1,3})$/, CORES), v.regex(/[1-9]/, CORES), v.transform(inCores)),
  memory: v.pipe(text(SIZE, MEMORY), v.regex(/[1-9]/, MEMORY)),
}));
type Fields = v.InferOutput<typeof FIELDS>;

export const RUNNER = v.pipe(
  FIELDS,
  v.rawTransform(({ dataset: { value: input }, addIssue, NEVER }): RunnerSettings => {
    const kind = input.ssh ? "ssh" : input.kubernetes ? "kubernetes" : "container";
    const runner = runnerOf(input);
    const [key, value] = Object.entries(input).find(([key]) => !KINDS[kind].includes(key)) ?? [];
    if (!runner) {
      const needed = kind === "kubernetes" ? "an image for its pods" : "ssh hosts or an image";
      addIssue({ message: `given ${needed}` });
    } else if (key) {
      addIssue({
        message: `left out: a runner is of one kind, and ${kind} takes ${KINDS[kind].join(", ")}`,
        path: [{ type: "object", origin: "value", input, key, value }],
      });
    }
    return runner ?? NEVER;
  }),
);

/** Undefined if a key that the runner needs is missing. */
function runnerOf(fields: Fields): RunnerSettings | undefined {
  const { ssh, kubernetes, image, engine, slots, sandbox = true, cpu } = fields;
  if (ssh) return { kind: "ssh", hosts: [...new Set(ssh)], slots, sandbox };
  if (!image) return undefined;
  // Kubernetes reads 512m as half a byte, and Docker refuses 4Gi, so each gets its own spelling.
  const [, amount, unit, binary] = fields.memory?.match(SIZE) ?? [];
  if (!kubernetes) {
    const memory = amount && amount + unit.toLowerCase();
    return { kind: "container", image, engine, slots, cpu, memory };
  }
  const memory = amount && amount + unit.toUpperCase() + binary.toLowerCase();
  return { kind: "kubernetes", ...kubernetes, image, slots, cpu, memory };
}

function inCores(cpu: string): string {
  return String(parseFloat(cpu) / (cpu.endsWith("m") ? 1000 : 1));
}

function lowerCase(value: unknown): unknown {
  return typeof value === "string" ? value.trim().toLowerCase() : value;
}
