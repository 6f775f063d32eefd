/** One round of the fault test for warm processes, steering, questions and approvals. */
import { settlesWithin } from "../../../team/time.ts";
import { EmberBox, openAsk, supervisor } from "../../turn/live/support.ts";
import { until } from "../../support/sandbox.ts";
import { Dice } from "../dice.ts";
import { Disk, LAST_BYTES } from "../disk.ts";
import { freezeSome, processesOf, signal } from "../processes.ts";

const VICTIMS = ["supervisor", "provider", "steer", "answer"];

/** Gives the faults that were found, each after the name of its check, and what the round did. */
export async function runLiveRound(options: { seed: number; kills: number; program?: string }) {
  await using box = await EmberBox.withTeam({ Warm: "ember" });
  if (options.program) box.program("lmctl", [options.program]);
  await box.seed("asking.lmctl", "_MEMBER_ alias=Asker provider=mock\n");
  using disk = Disk.under(box);
  const faults: string[] = [];
  const counts: Record<string, number> = {};
  const count = (what: string) => counts[what] = (counts[what] ?? 0) + 1;
  for (let life = 0; life < options.kills; life++) {
    const dice = new Dice(options.seed, "live", life);
    const victim = VICTIMS[(options.seed + life) % VICTIMS.length];
    const move = { box, disk, dice, count, tag: `life-${life}-end` };
    for await (const fault of steerAndAnswer(move, victim)) faults.push(`toldOnce: ${fault}`);
    for await (const fault of approve(move)) faults.push(`onlyApproved: ${fault}`);
  }
  for (const fault of neverStale(box)) faults.push(`neverStale: ${fault}`);
  const none = async () => (await processesOf(box)).length === 0;
  await until("no process is left", none, 10_000).catch(() => {});
  for (const { command } of await processesOf(box)) faults.push(`noProcessLeft: ${command}`);
  return { faults, counts };
}

/** A turn on a warm process is steered and its question answered, while one of them is killed. */
async function* steerAndAnswer({ box, disk, dice, count, tag }, victim: string) {
  const member = "team.lmctl:Warm";
  const { running, chat } = supervisor(box);
  await chat(member, `warm up ${tag}`);
  const params = { name: "chat", arguments: { member, text: `${tag} hold` } };
  running.send(`${JSON.stringify({ jsonrpc: "2.0", id: "held", method: "tools/call", params })}\n`);
  const { pid, token } = await box.got(`${tag} hold`);
  if (pid === (await box.got(`warm up ${tag}`)).pid) count("warm turns");
  const began = Date.now();
  const { id } = await box.json(["ask", "Which way?"], { env: { LMCTL_TURN: token } });
  const commandMs = Date.now() - began;

  const senders = {
    steer: box.start(["steer", member, `steer-${tag}`, ...dice.chance(0.5) ? ["--now"] : []]),
    answer: box.start(["answer", id, `answer-${tag}`]),
  };
  const sent = Promise.all(Object.values(senders).map(({ done }) => done));
  const trouble = dice.pick(["no trouble", "freeze", disk ? "full disk" : "no trouble"]);
  count(trouble);
  if (trouble !== "no trouble") await settlesWithin(sent, dice.upTo(1.5 * commandMs));
  if (trouble === "freeze") await freezeSome(box, dice);
  {
    using _full = trouble === "full disk" ? disk.fill(dice.pick(LAST_BYTES)) : undefined;
    await settlesWithin(sent, dice.upTo(3 * commandMs));
    if (victim === "provider") signal(pid, "SIGKILL");
    else await (senders[victim] ?? running).end("SIGKILL");
  }
  box.gate(true);
  await until("the held turn ends", () => running.exited || running.stdout.includes('"id":"held"'));
  await sent;

  // Another process takes a turn beside the warm one, which must then know of that turn.
  await box.ok(["chat", member, `beside ${tag}`]);
  if (running.exited) await box.ok(["chat", member, `after ${tag}`]);
  else await chat(member, `after ${tag}`);
  await running.end(dice.pick(["SIGKILL", "SIGTERM"]));
  await box.ok(["chat", member, `last ${tag}`]);
  box.gate(false);

  for (const [name, sender] of Object.entries(senders)) {
    const { code, stderr } = await sender.done;
    const carriers = box.log.filter(({ text }) => text?.includes(`${name}-${tag}`));
    count(`${name} ${code === 0 ? "taken" : name === victim ? "killed" : "refused"}`);
    // The CLI saves a message and starts to reply before it logs it, and may be killed in between.
    const wasGiven = carriers.length > 0 ||
      box.log.at(-1).earlier.some((text) => text.includes(`${name}-${tag}`));
    if (code === 0 && !wasGiven) yield `${name}-${tag} was taken, but never given`;
    if (code === 1 && carriers.length > 0) yield `${name}-${tag} was given, though: ${stderr}`;
    // What went to a turn that was then cut off comes again, with the next message and no later.
    const mayRepeat = !senders[victim] && carriers[1]?.text.endsWith(`beside ${tag}`);
    if (carriers.length > (mayRepeat ? 2 : 1)) {
      yield `${name}-${tag} was given ${carriers.length} times`;
    }
  }
}

/** A member waits to write beyond its grant, and is killed while a person decides or is away. */
async function* approve({ box, dice, count, tag }) {
  const [member, file] = ["asking.lmctl:Asker", `../out-${tag}`];
  const chat = box.start(["chat", member, `!write ${file} x\n!sleep 600`, "--ask"]);
  const { id } = await openAsk(box, tag);
  const decision = dice.pick(["approve", "deny", "away"]);
  const deciding = decision === "away" ? undefined : box.run([decision, id]);
  await settlesWithin(chat.done, dice.upTo(400));
  await chat.end(dice.pick(["SIGKILL", "SIGKILL", "SIGTERM"]));
  const isApproved = (await deciding)?.code === 0 && decision === "approve";
  count(isApproved ? "approved" : "not approved");

  if ((await box.run(["approve", id])).code === 0) yield `${id} was approved after its turn died`;
  const again = await box.ok(["chat", member, `!write ${file}-again x`]);
  if (!again.startsWith("denied")) yield `an approval outlived its turn: ${again}`;
  if (box.exists(file) && !isApproved) yield `${file} was written, with the decision "${decision}"`;
}

/** The process that gets a message has the whole conversation, whichever process had it before. */
function* neverStale(box: EmberBox) {
  const messages = box.log.filter(({ text }) => text !== undefined);
  for (const [index, { text, earlier }] of messages.entries()) {
    const missing = messages.slice(0, index).find((other) => !earlier.includes(other.text));
    if (missing) yield `"${text}" went to a process that lacked "${missing.text}"`;
  }
}
