/** The secrets that lmctl itself puts within an agent's reach: copied files, and its environment. */
import { basename, join } from "node:path";
import { isSecretVariable, passwordsIn } from "../../programs/process/mod.ts";
import { filesToCopy } from "../../workspace/mod.ts";

export interface KnownSecret {
  value: string;
  /** The setting that has it, or the file if that holds nothing else. */
  name: string;
  /** Such as "the value of API_KEY from .env". */
  description: string;
}

interface CopyOptions {
  copy?: readonly string[];
  /** The member's folder, from the top of the checkout. */
  folder: string;
}

/** A larger file holds data, not settings. */
const LARGEST_SETTINGS = 256 * 1024;
const DEPENDENCIES = /(^|\/)(node_modules|site-packages|vendor|target|\.venv|\.git)\//;
/** In these, a random value is a secret whatever its name. */
const SECRETS_FILE = /(^|\.)env(rc)?($|[.-])|\.vars$|secret|credential/i;
const KEY_FILE = /\.(p12|pfx|jks|keystore|der|key)$/;

/** A name and its value, as .env, JSON, YAML, TOML, INI and most source files write them. */
const SETTING =
  /([\w.-]{1,100})["']?[ \t]*(?:=>?|:(?!\/\/))[ \t]*(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|((?<=":[ ]?)[\w.-]+(?=[,}])|[^\s{["'].*))/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY[^]*?-----END/g;

/** Key-like names that say where a key is or what it is called, such as TOKEN_URL. */
const ABOUT_A_KEY =
  /(FILE|PATH|DIR|NAME|HEADER|PREFIX|TYPE|BACKEND|ALGORITHM)$|KEYBOARD|KEYWORD|TOKENIZER|^GIT_CONFIG_KEY/i;
const ADDRESS = /^([a-z][a-z\d+.:-]*:\/\/|\.{1,2}\/|~\/|\$[{(A-Z]|localhost\b)/;

/** The secrets in the files that `copy=` and .worktreeinclude name, each under a name of its own. */
export async function secretsInCopiedFiles(
  checkout: string,
  options: CopyOptions,
): Promise<Record<string, string>> {
  const byName = Map.groupBy(await copiedSecrets(checkout, options), ({ name }) => name);
  return Object.fromEntries(
    [...byName].flatMap(([name, secrets]) =>
      secrets.map(({ value }, at) => [at === 0 ? name : `${name} ${at + 1}`, value])
    ),
  );
}

/** They are read from the user's checkout, where no agent has changed them. */
export async function copiedSecrets(
  checkout: string,
  options: CopyOptions,
): Promise<KnownSecret[]> {
  return (await filesToCopy(checkout, options)).filter((path) => !DEPENDENCIES.test(path))
    .flatMap((path) => secretsInFile(path, readSettings(join(checkout, path))));
}

export function holdsSecret(file: string): boolean {
  return secretsInFile(file, readSettings(file)).length > 0;
}

export function environmentSecrets(env: Readonly<Record<string, string>>): KnownSecret[] {
  return Object.entries(env)
    .flatMap(([name, value]) => secretsInSetting(name, value, "lmctl's environment"));
}

function readSettings(path: string): string {
  try {
    const { isFile, size } = Deno.statSync(path);
    if (!isFile || size > LARGEST_SETTINGS) return "";
    return new TextDecoder().decode(Deno.readFileSync(path)).replaceAll("\0", "");
  } catch {
    // What can't be read, such as a broken link, gave the agent no secret either.
    return "";
  }
}

function secretsInFile(path: string, text: string): KnownSecret[] {
  const name = basename(path);
  const whole = text.trim();
  const isOneKey = (KEY_FILE.test(name) && whole.length >= 12) ||
    (/^[^\s=:]+=*$/.test(whole) && (isRandom(whole) || isSecretVariable(name, whole)));
  const keyLines = (text.match(PRIVATE_KEY) ?? [])
    .flatMap((key) => key.replaceAll("\\n", "\n").match(/[A-Za-z\d+/]{40,}/g) ?? []);
  const keys = [...isOneKey ? [whole] : [], ...keyLines]
    .map((value) => ({ value, name, description: `the key from ${path}` }));
  const settings = [...text.matchAll(SETTING)].flatMap(([, key, double, single, bare]) => {
    const value = double ?? single ?? bare.replace(/\s+#.*|[,;]?\s*$/, "");
    const found = secretsInSetting(key, value, path);
    if (found.length > 0 || !SECRETS_FILE.test(name)) return found;
    const description = `the value of ${key} from ${path}`;
    return randomParts(value).map((part) => ({ value: part, name: key, description }));
  });
  const passwords = passwordsIn(text).filter((value) =>
    !settings.some((each) => each.value === value)
  )
    .map((value) => ({ value, name, description: `a password from ${path}` }));
  return [...keys, ...settings, ...passwords];
}

function secretsInSetting(name: string, value: string, source: string): KnownSecret[] {
  const isOrdinary = ADDRESS.test(value) || (ABOUT_A_KEY.test(name) && !isRandom(value));
  const whole = isSecretVariable(name, value) && !isOrdinary ? [value] : [];
  return [
    ...whole.map((value) => ({ value, name, description: `the value of ${name} from ${source}` })),
    ...passwordsIn(value)
      .map((value) => ({ value, name, description: `the password in ${name} from ${source}` })),
  ];
}

/** A value that is random, or the token in a URL such as a webhook's. A host or a path is none. */
function randomParts(value: string): string[] {
  if (!ADDRESS.test(value)) return /^[^\s/]\S+$/.test(value) && isRandom(value) ? [value] : [];
  const withoutHost = /:\/\/([^/@]*@)?[^/]*(.*)/.exec(value)?.slice(1).join(" ") ?? "";
  return withoutHost.match(/[\w-]{20,}/g)?.filter(isRandom) ?? [];
}

/** Names have digits at their ends, if at all. A long word with digits amid its letters is no name. */
function isRandom(value: string): boolean {
  const isUuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(value);
  return isUuid || (value.match(/[a-z\d]{12,}/gi) ?? []).some((word) => /\d[a-z]+\d/i.test(word));
}
