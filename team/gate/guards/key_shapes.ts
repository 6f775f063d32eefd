/**
 * Finds keys by their well-known shapes, with secretlint's recommended rules and a few more. Its rules
 * are called directly, because secretlint's core keeps a profiler's record of every call for ever.
 */

export interface FoundKey {
  /** Where it begins in the text. */
  at: number;
  value: string;
  /** The rule's name, such as `github`. */
  kind: string;
}

interface Report {
  range: readonly [number, number];
  /** What the rule would put into its message. The key is among it. */
  message: Record<string, unknown>;
}

/** This rule lets a comment switch the others off, and the author mustn't judge its own work. */
const COMMENT_RULE = "@secretlint/secretlint-rule-filter-comments";

/** Every key has a word as long as this, so most small changes needn't load the rules. */
const LONG_WORD = /[^\s]{20}/;

/** A URL of this machine or of a container beside it, with a short password such as `postgres`. */
const LOCAL_LOGIN = /:\/\/[^:/]*:[^@]{1,11}@(localhost|127\.0\.0\.1|[\w-]+)(?![\w.-])/;

/** secretlint knows no Ed25519, PGP or encrypted key, and few elliptic ones. */
const ARMOUR = /-----BEGIN [A-Z\d ]*PRIVATE KEY(?: BLOCK)?-----/g;
/** What follows: any headers, and then base64, perhaps with the quotes and breaks of a string. */
const ARMOURED =
  /^(?:[\s"'`,+]|\\[nr]|[A-Z][\w-]+: [^\n\\]*)*((?:[A-Za-z\d+/=\s"'`,]|\\[/nr])*)(\.\.\.|…)?/;
const LINE_LENGTH = 64;
const BASE64_LINE = /^[A-Za-z\d+/=]{64}$/;
const LONGEST_KEY = 12_000;

/** The providers' keys that secretlint lacks. */
const MORE_SHAPES = {
  anthropic: /sk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,200}/g,
  google: /(?<=^|\W|\\[nrt])AIza[\w-]{35}(?![\w+/-])/g,
  openrouter: /sk-or-v1-[\da-f]{64}/g,
  stripe: /(?<=^|\W|\\[nrt])[rs]k_live_[A-Za-z\d]{24,250}/g,
};

export async function findKeys(text: string, path: string): Promise<FoundKey[]> {
  if (!LONG_WORD.test(text)) return [];
  const { rules } = await import("npm:@secretlint/secretlint-rule-preset-recommend@12.0.0");
  const found = [...privateKeys(text), ...providersKeys(text)];
  for (const rule of rules) {
    if (rule.meta.id === COMMENT_RULE) continue;
    const kind = rule.meta.id.replace("@secretlint/secretlint-rule-", "");
    const context = {
      createTranslator: () => (_name: string, fields: Report["message"] = {}) => fields,
      report: (report: Report) =>
        found.push({ at: report.range[0], value: keyIn(text, report), kind }),
    };
    // Given the extension .p12, a rule would read a file of that name from the current folder.
    await rule.create(context, {}).file?.({ content: text, filePath: path, ext: "" });
  }
  return found.filter(({ value }) => !LOCAL_LOGIN.test(value));
}

function providersKeys(text: string): FoundKey[] {
  return Object.entries(MORE_SHAPES).flatMap(([kind, shape]) =>
    [...text.matchAll(shape)].map((match) => ({ at: match.index, value: match[0], kind }))
  ).filter(({ value }) => isVaried(value.slice(-24)));
}

function privateKeys(text: string): FoundKey[] {
  return [...text.matchAll(ARMOUR)].flatMap(({ index: at, 0: armour }) => {
    const start = at + armour.length;
    const [rest = "", body = "", ellipsis] =
      ARMOURED.exec(text.slice(start, start + LONGEST_KEY)) ?? [];
    const key = body.replaceAll("\\/", "/");
    const isExample = ellipsis && key.length < 2 * LINE_LENGTH;
    const line = key.slice(0, LINE_LENGTH);
    if (isExample || !BASE64_LINE.test(line) || !isVaried(line)) return [];
    return [{ at, value: armour + rest.trimEnd(), kind: "privatekey" }];
  });
}

/** A placeholder such as `xxxx` isn't. */
function isVaried(key: string): boolean {
  return new Set(key).size >= 8;
}

/** The key alone, so that it is recognised in the base whatever is written around it there. */
function keyIn(text: string, { range: [start, end], message }: Report): string {
  const named = Object.values(message).find((field) =>
    typeof field === "string" && field.length >= end - start && text.includes(field, start)
  );
  const key = typeof named === "string" ? named : text.slice(start, end);
  return /^\S*:\/\/[^\s@]*@[\w.-]+/.exec(key)?.[0] ?? key;
}
