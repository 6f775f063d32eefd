const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^LMCTL_TURN$/i;
/** Shorter values are switches and counts, which would blank out ordinary text. */
const SHORTEST_SECRET = 12;
/** The same, for a value that the user's settings give a provider. */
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
  const secrets = Object.entries(env).filter(([name, value]) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET && !value.startsWith("/")
  );
  for (const [name, value = ""] of given) {
    if (value.length >= SHORTEST_GIVEN) secrets.push([name, value]);
  }
  return secrets.sort(([, a], [, b]) => b.length - a.length);
}
