const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|^LMCTL_TURN$/i;
/** Shorter values are switches and counts, which would blank out ordinary text. */
const SHORTEST_SECRET = 12;

/** Makes a function that blanks an environment's secrets out of a text that is to be stored. */
export function redactor(env: Readonly<Record<string, string>>): (text: string) => string {
  const secrets = Object.entries(env).filter(([name, value]) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET && !value.startsWith("/")
  );
  return (text) =>
    secrets.reduce((rest, [name, value]) => rest.replaceAll(value, `[${name}]`), text);
}
