/**
 * A stand-in for the `claude` CLI. It logs how it was started, then acts on the lines of its
 * prompt that begin with `%`. The lines of the file `script` in its folder come first.
 */
import { isRunning } from "./processes.ts";

const folder = `${Deno.env.get("HOME")}/stand_in`;
const encoder = new TextEncoder();
const flag = (name: string) =>
  Deno.args.includes(name) ? Deno.args[Deno.args.indexOf(name) + 1] : undefined;
const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const readOr = (name: string) => Deno.readTextFile(`${folder}/${name}`).catch(() => undefined);
const print = (line: object) => console.log(JSON.stringify(line));

if (Deno.args[0] === "--version") {
  console.log("9.9.9 (stand-in)");
  Deno.exit();
}
const prompt = Deno.args.includes("-p")
  ? await new Response(Deno.stdin.readable).text()
  : "%hold terminal";
let session = flag("--resume") ?? flag("--session-id");
const earlier = ((await readOr("calls.jsonl")) ?? "").split("\n").slice(0, -1).map((line) =>
  JSON.parse(line)
);
const call = {
  pid: Deno.pid,
  args: Deno.args,
  cwd: Deno.cwd(),
  env: Deno.env.toObject(),
  prompt,
  session,
  system: await Deno.readTextFile(flag("--append-system-prompt-file")!),
  /** Earlier runs on this session that haven't ended. */
  overlaps: earlier.filter((other) => other.session === session && isRunning(other.pid)).map((
    { pid },
  ) => pid),
};
Deno.writeTextFileSync(`${folder}/calls.jsonl`, `${JSON.stringify(call)}\n`, { append: true });

const script = `${await readOr("script") ?? ""}\n${prompt}`.split("\n").filter((line) =>
  line.startsWith("%")
);
const has = (verb: string) => script.includes(`%${verb}`);
if (has("noise")) {
  console.log("Welcome to the stand-in!\n{not json\n" + '{"type":"from_the_future"}');
}
if (has("forget")) session = crypto.randomUUID();
print({ type: "system", subtype: "init", session_id: session, model: "claude-opus-5" });

const reply: string[] = [];
let costUSD = 0;
for (const line of script) {
  const [, verb, rest] = line.match(/^%(\S*) ?(.*)$/)!;
  if (verb === "say") reply.push(rest);
  if (verb === "cost") costUSD = Number(rest);
  if (verb === "sleep") await pause(Number(rest) * 1000);
  if (verb === "hold") await hold(rest);
  if (verb === "print") console.log(rest);
  if (verb === "shell") reply.push(await finished(shell(rest)));
  if (verb === "mcp") reply.push(await mcp(rest));
  if (verb === "tick") await tick(rest);
  if (verb === "daemon") {
    const daemon = new Deno.Command("sleep", { args: ["600"], stdin: "null" }).spawn();
    daemon.unref();
    reply.push(String(daemon.pid));
  }
  if (verb === "quit") Deno.exit(0);
  if (verb === "crash") {
    console.error(rest || "the stand-in crashed");
    Deno.exit(3);
  }
  if (verb === "limit") {
    const resetsAt = (rest === "soon" ? Date.now() + 100 : Number(rest)) / 1000;
    print({
      type: "rate_limit_event",
      rate_limit_info: { status: "rejected", resetsAt },
    });
    print({ type: "result", is_error: true, api_error_status: 429, result: "usage limit reached" });
    Deno.exit(1);
  }
}
const text = reply.join("\n") || "ok";
const usage = { input_tokens: 100, output_tokens: 10 };
print({
  type: "assistant",
  message: { model: "claude-opus-5", content: [{ type: "text", text }], usage },
});
const used = { "claude-opus-5": { inputTokens: 100, outputTokens: 10, costUSD } };
print({ type: "result", is_error: false, result: text, model_usage_since_last_result: used });
if (has("linger")) await hold("never");

async function hold(gate: string) {
  Deno.writeTextFileSync(`${folder}/${gate}.reached`, "");
  // A test that fails leaves no process behind: its folder goes, and with it this marker.
  while (await readOr(`${gate}.open`) === undefined) {
    if (await readOr(`${gate}.reached`) === undefined) Deno.exit(4);
    await pause(20);
  }
}

/** `%shell ["lmctl", "chat", …]`. A first word of `cd:DIR` sets its folder. */
function shell(json: string) {
  const words: string[] = JSON.parse(json);
  const cwd = words[0].startsWith("cd:") ? words.shift()!.slice(3) : undefined;
  return new Deno.Command(words[0], { args: words.slice(1), cwd, stdout: "piped", stderr: "piped" })
    .spawn();
}

async function finished(child: Deno.ChildProcess) {
  const { code, stdout, stderr } = await child.output();
  const decoder = new TextDecoder();
  return JSON.stringify({ code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) });
}

/** `%mcp [["chat", {…}], …]` makes those calls at once, with no more environment than codex gives. */
async function mcp(json: string) {
  const { command, args } = JSON.parse(flag("--mcp-config")!).mcpServers.lmctl;
  const { HOME, PATH, LMCTL_TURN } = call.env;
  const options = {
    args,
    clearEnv: true,
    env: { HOME, PATH, LMCTL_TURN },
    stdin: "piped",
    stdout: "piped",
  } as const;
  const server = new Deno.Command(command, options).spawn();
  const calls: [string, object][] = JSON.parse(json);
  const writer = server.stdin.getWriter();
  for (const [id, [name, given]] of calls.entries()) {
    const request = {
      jsonrpc: "2.0",
      id,
      method: "tools/call",
      params: { name, arguments: given },
    };
    await writer.write(encoder.encode(`${JSON.stringify(request)}\n`));
  }
  await writer.close();
  const answers = (await new Response(server.stdout).text()).trim().split("\n").map((line) =>
    JSON.parse(line)
  );
  return JSON.stringify(answers.sort((a, b) => a.id - b.id).map(({ result }) => result));
}

/** Appends its pid to a file for ever. So does a child in a session of its own, which ignores SIGTERM. */
async function tick(file: string) {
  const loop = 'trap "" TERM; while echo $$ >> "$0"; do sleep 0.05; done';
  new Deno.Command("sh", {
    args: ["-c", loop, file],
    detached: true,
    stdout: "null",
    stderr: "null",
  }).spawn();
  while (true) {
    Deno.writeTextFileSync(file, `${Deno.pid}\n`, { append: true });
    await pause(50);
  }
}
