/** Tells secrets from ordinary settings, and blanks them out of text. */

const SECRET_NAME =
  /KEY|TOKEN|SECRET|PASS(WORD|WD|PHRASE)|CREDENTIAL|[_.-](PASS|PWD|AUTH|SALT)$|^LMCTL_TURN$/i;
/** Shorter values are switches and counts, which would blank out ordinary text. */
const SHORTEST_SECRET = 12;
/** The same, for a value that is known to be secret: a password, or what the settings give. */
const SHORTEST_GIVEN = 8;

/**
 * Makes a function that blanks an environment's secrets out of a text that is to be stored. What
 * an account or an MCP server has `given` is secret whatever its name.
 */
export function redactor(
  env: Readonly<Record<string, string>>,
  given: Readonly<Record<string, string | undefined>> = {},
): (text: string) => string {
  const secrets = secretsToBlank(env, Object.entries(given));
  return (text) =>
    secrets.reduce((rest, [name, value]) => rest.replaceAll(value, `[${name}]`), text);
}

/** The names and values to blank out. The longest is first, as one may be part of another. */
export function secretsToBlank(
  env: Readonly<Record<string, string>>,
  given: readonly [string, string | undefined][],
): [string, string][] {
  const secrets = Object.entries(env).flatMap(([name, value]) =>
    [...isSecretVariable(name, value) ? [value] : [], ...passwordsIn(value)]
      .map((secret): [string, string] => [name, secret])
  );
  for (const [name, value = ""] of given) {
    if (value.length >= SHORTEST_GIVEN) secrets.push([name, value]);
  }
  return secrets.sort(([, a], [, b]) => b.length - a.length);
}

/** Whether a value is long enough to be a secret, has a key-like name, and isn't a path. */
export function isSecretVariable(name: string, value: string): boolean {
  if (value.length < SHORTEST_SECRET || !SECRET_NAME.test(name)) return false;
  // One key in base64 out of 64 begins with a slash.
  const isBase64 = /^[A-Za-z\d+/]{32,}=*$/.test(value) && /[A-Z].*[A-Z].*[A-Z].*[A-Z]/.test(value);
  return isBase64 || !value.startsWith("/");
}

/** The passwords inside a connection URL or string, as they are written and as they are meant. */
export function passwordsIn(value: string): string[] {
  const written = [
    ...value.matchAll(/:\/\/[^\s:/@]*:([^\s/]+)@/g),
    ...value.matchAll(/[?&; ](?:password|pwd|accountkey)=([^\s&;"']+)/gi),
  ].map(([, password]) => password);
  return [...new Set([...written, ...written.map(decoded)])].filter(isRealPassword);
}

/** A short plain word, such as `postgres`, is a default that source files have for other reasons. */
function isRealPassword(password: string): boolean {
  if (/^\$[{(A-Z]/.test(password)) return false;
  return password.length >= (/^[a-z_-]*$/.test(password) ? SHORTEST_SECRET : SHORTEST_GIVEN);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
