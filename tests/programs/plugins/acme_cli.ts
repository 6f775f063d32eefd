/**
 * The `acme` CLI that docs/reference/plugins.md describes. It replies with all that its session was told.
 * `ask ALIAS TEXT` calls a teammate by shell; a request to count never ends.
 */
const flag = (name: string) => Deno.args.find((arg) => arg.startsWith(`--${name}=`))?.split("=")[1];
const emit = (event: object) => console.log(JSON.stringify(event));

const text = await new Response(Deno.stdin.readable).text();
const session = flag("session") ?? crypto.randomUUID();
const file = `${Deno.env.get("HOME")}/acme-${session}`;
if (flag("session") && !await Deno.stat(file).catch(() => false)) {
  emit({ event: "error", code: "no_session", message: `there is no ${session}` });
  Deno.exit(1);
}
console.log("acme 1.0, not JSON");
emit({ event: "start", session, model: flag("model") ?? "acme-1" });
if (text.startsWith("Count")) await new Promise(() => setInterval(() => {}, 1000));

Deno.writeTextFileSync(file, `${text}\n`, { append: true });
const [, alias, message] = text.match(/^ask (\w+) (.*)/) ?? [];
const asked = alias && new Deno.Command("lmctl", { args: ["chat", alias, message] }).outputSync();
const reply = asked ? new TextDecoder().decode(asked.stdout) : Deno.readTextFileSync(file);
emit({ event: "done", reply, tokens: { in: 7, out: 3 } });
