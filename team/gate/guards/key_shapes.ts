/**
 * Finds keys by their well-known shapes, with secretlint's recommended rules. The rules are called
 * directly, because secretlint's core keeps a profiler's record of every call for ever.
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

/** What secretlint lacks. It knows no Ed25519, PGP or encrypted key, and few elliptic ones. */
const MORE_SHAPES = {
  privatekey:
    /-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^])*-----END [A-Z ]*-----/g,
  anthropic: /\bsk-ant-(?:oat|ort|admin)\d\d-[\w-]{80,}/g,
  google: /(?<![\w+/-])AIza[\w-]{35}(?![\w+/-])/g,
  openrouter: /\bsk-or-v1-[\da-f]{64}\b/g,
  stripe: /\b[rs]k_live_[A-Za-z\d]{24,}/g,
};

export async function findKeys(text: string, path: string): Promise<FoundKey[]> {
  if (!LONG_WORD.test(text)) return [];
  const { rules } = await import("npm:@secretlint/secretlint-rule-preset-recommend@12.0.0");
  const found = moreKeys(text);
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

function moreKeys(text: string): FoundKey[] {
  return Object.entries(MORE_SHAPES).flatMap(([kind, shape]) =>
    [...text.matchAll(shape)].map((match) => ({ at: match.index, value: match[0], kind }))
  ).filter((key) => !isPlaceholder(key));
}

/** A real key has many different characters, and a private one has a whole line of them. */
function isPlaceholder({ value, kind }: FoundKey): boolean {
  const body = kind === "privatekey" ? /[A-Za-z\d+/=]{64}/.exec(value)?.[0] : value.slice(-24);
  return new Set(body).size < 8;
}

/** The key alone, so that it is recognised in the base whatever is written around it there. */
function keyIn(text: string, { range: [start, end], message }: Report): string {
  const named = Object.values(message).find((field) =>
    typeof field === "string" && field.length >= end - start && text.includes(field, start)
  );
  const key = typeof named === "string" ? named : text.slice(start, end);
  return /^\S*:\/\/[^\s@]*@[\w.-]+/.exec(key)?.[0] ?? key;
}
