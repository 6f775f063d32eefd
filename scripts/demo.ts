/** `deno task demo`: a team of scripted members at work, in a folder that is then removed. */
import { join } from "node:path";
import { render, styled, type Text } from "../cli/output/text.ts";
import { childEnv } from "../team/base/platform/programs.ts";
import { denoArguments } from "../team/base/platform/deno_arguments.ts";
import { sandboxState } from "../team/programs/sandbox/mod.ts";
import { shellWord } from "../team/words.ts";
import { ROOT } from "./deno.ts";

const TASK = [
  "!ask Coder !write hello.txt Hello from Coder",
  "!ask Reviewer !say Looks good to me",
  "!say Done",
].join("\n");

/** The check's output is all that a member hears of a failure, so here it holds mock's next line. */
const CHECK = `if [ "$(cat sum.txt 2>/dev/null || echo 4)" != 4 ]; then
  echo "FAIL: 2 + 2 is not $(cat sum.txt)"
  echo "!write sum.txt 4"
  exit 1
fi
`;
const TODO = `- [ ] Add up 2 + 2
  !write sum.txt 5
- [ ] Write the README
  !write README.md A demo
`;

const root = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "lmctl-demo-" }));
const project = join(root, "project");
/** Set if this machine has no working sandbox. The demo's only check is its own, so it goes on. */
let withoutSandbox: { LMCTL_SANDBOX: string } | undefined;
const interrupted = new AbortController();
Deno.addSignalListener("SIGINT", () => interrupted.abort());

try {
  Deno.mkdirSync(project);
  Deno.writeTextFileSync(
    join(root, "gitconfig"),
    "[user]\nname = Demo\nemail = demo@example.com\n",
  );
  await demo();
} catch (thrown) {
  if (!interrupted.signal.aborted) console.error(String(thrown));
  Deno.exitCode = interrupted.signal.aborted ? 130 : 1;
} finally {
  Deno.removeSync(root, { recursive: true });
}

async function demo(): Promise<void> {
  say(styled("bold", "lmctl demo: three members, no account, nothing spent"));
  say("The members run on `mock`, a scripted provider with no model behind it: it acts on");
  say("the lines of a message that begin with `!`. Every command and its output are real.");

  await trySandbox();

  step("1. Plan a team: one line a member, and the first is the Lead");
  await lmctl("plan", "--name", "team", "--provider", "mock");
  show("team.lmctl");

  step("2. Check the teamfile");
  await lmctl("lint", "team.lmctl");

  step("3. Start a session for each member; the ids are written back to the teamfile");
  await lmctl("seed", "team.lmctl");

  step("4. Give the Lead a job. It hands work to Coder and Reviewer, and returns their replies");
  await lmctl("chat", "team.lmctl:Lead", TASK);
  show("hello.txt");

  step("5. See what happened");
  await lmctl("tail", "team.lmctl:Coder", "-n", "1");
  await lmctl("health", "team.lmctl");

  step("6. Leave a backlog. Only work that passes the check lands, on a branch of its own");
  Deno.writeTextFileSync(join(project, "check.sh"), CHECK);
  Deno.writeTextFileSync(join(project, "TODO.md"), TODO);
  await git("init", "-q");
  await git("add", "--all");
  await git("commit", "-q", "-m", "Start");
  show("TODO.md");
  await lmctl("task", "add", "--from", "TODO.md");
  await lmctl("task", "run", "--check", "sh check.sh");

  step("7. The first try failed the check, whose output went back to the member");
  await lmctl("task", "show", "t1");
  await lmctl("report");

  step("Now with real agents");
  say(
    `After \`npx -y deno@${Deno.version.deno} task install\`, this does the same in your project,`,
  );
  say("on the agent CLIs you have:");
  say(["\n  ", styled("green", 'lmctl quickrun "Add a --dry-run flag, with tests"')]);
}

async function trySandbox(): Promise<void> {
  Deno.env.set("LMCTL_HOME", join(root, "home"));
  Deno.env.delete("LMCTL_SANDBOX");
  const found = await sandboxState();
  if (found.state !== "broken") return;
  withoutSandbox = { LMCTL_SANDBOX: "false" };
  say(["\n", styled("yellow", "Left out: the sandbox, so the demo's own check runs unconfined.")]);
  say(found.error.explanation);
}

async function lmctl(...args: string[]): Promise<void> {
  typed(["lmctl", ...args]);
  await run(Deno.execPath(), [...denoArguments(join(ROOT, "cli", "main.ts")), ...args]);
}

function git(...args: string[]): Promise<void> {
  return run("git", args);
}

async function run(program: string, args: string[]): Promise<void> {
  // The user's own settings, store and repository, and any turn that this runs in, stay out of it.
  const env = Object.entries(childEnv()).filter(([name]) => !/^(LMCTL|GIT)_/.test(name));
  const own = { LMCTL_HOME: join(root, "home"), GIT_CONFIG_GLOBAL: join(root, "gitconfig") };
  const { success } = await new Deno.Command(program, {
    args,
    cwd: project,
    clearEnv: true,
    env: { ...Object.fromEntries(env), ...own, ...withoutSandbox, GIT_CONFIG_NOSYSTEM: "1" },
    signal: interrupted.signal,
  }).spawn().status;
  if (!success) throw new Error("The demo ends here, as that command failed");
}

function show(file: string): void {
  typed(["cat", file]);
  say(Deno.readTextFileSync(join(project, file)).trimEnd());
}

function typed(words: string[]): void {
  say(["\n", styled("dim", "$ "), styled("bold", words.map(shellWord).join(" "))]);
}

function step(title: string): void {
  say(["\n", styled("bold", styled("cyan", `# ${title}`))]);
}

function say(text: Text): void {
  console.log(render(text, Deno.stdout.isTerminal() && !Deno.noColor));
}
