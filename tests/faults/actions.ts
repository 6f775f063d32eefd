/** What the users of a round do. Each action gives one lmctl command line. */
import type { Dice } from "./dice.ts";
import { MEMBERS, READERS, REFRESHED, SENDERS, TEAMFILES, type World } from "./world.ts";

interface Move {
  world: World;
  dice: Dice;
  tag: string;
}

type Action = (move: Move) => { args: string[]; env?: Record<string, string> };

export const ACTIONS: Record<string, Action> = {
  chat: (move) => ({ args: chat(move) }),
  wait: (move) => ({ args: [...chat(move), "--wait"] }),
  detach: (move) => ({ args: [...chat(move), "--detach", "--wait"] }),
  queue: (move) => ({
    args: chat(move, busyMember(move)),
    env: { LMCTL_SELF_SESSIONID: move.world.session(move.dice.pick(SENDERS))! },
  }),
  read: ({ world }) => {
    const id = world.reports("detach").at(-1)?.json.message_id ?? "msg_1";
    return { args: ["mail", "read", id, "--wait", "2s"] };
  },
  send: ({ dice, tag }) => ({
    args: ["team", "send", tag, "-t", "a.lmctl", "--to", dice.pick([...READERS, "all"])],
  }),
  receive: ({ dice }) => ({
    args: ["team", "receive", "-t", "a.lmctl", "--as", dice.pick(READERS), "--wait", "200ms"],
  }),
  stop: ({ dice }) => ({ args: ["stop", dice.pick(MEMBERS)] }),
  refresh: ({ dice }) => ({ args: ["refresh", dice.pick(REFRESHED), "--wait"] }),
  seed: ({ world, dice, tag }) => {
    const file = dice.pick(TEAMFILES);
    if (dice.chance(0.5)) world.hire(`${file}:New-${tag}`, dice.pick(["claude", "mock"]));
    return { args: ["seed", file] };
  },
  flow,
  resume: (move) => {
    const started = move.world.reports("flow").filter(({ json }) => json.event === "started");
    const folder = move.dice.pick(started.slice(-3))?.json.folder;
    return { args: folder ? ["flow", "--resume", folder] : ["status"] };
  },
};

/** The names of the actions, each as often as it should come up. */
export const DECK = [...Object.keys(ACTIONS), "chat", "wait", "queue", "queue"];

function chat({ dice, tag }: Move, member = dice.pick(MEMBERS)) {
  const lines = script(dice, tag);
  for (let call = 1; call <= 2 && dice.chance(0.35); call++) {
    const [callee, flag] = [dice.pick(MEMBERS), dice.pick(["", "--wait", "--detach"])];
    lines.push(`%call ${tag}.${call} ${callee} ${flag}`, `!ask ${callee} !sleep 0.1`);
  }
  return ["chat", member, lines.join("\n")];
}

/** Two ops side by side and one after both, on a team's own members or on new agents. */
function flow({ world, dice, tag }: Move) {
  const who = dice.pick(["a.lmctl", "claude"]);
  const agents = who === "claude"
    ? [{ id: `x-${tag}` }, { id: `y-${tag}`, model: "mock" }]
    : [{ id: dice.pick(["Lead", "Coder", "Tester"]) }, { id: "Reviewer" }];
  const ops = [[], [], ["o0", "o1"]].map((after, i) => {
    const task = script(dice, `${tag}.o${i}`).join("\n");
    return { id: `o${i}`, agent: agents[i % 2].id, task, after };
  });
  const plan = world.write(
    `${world.home}/${tag}.json`,
    JSON.stringify({ task: "Work", agents, ops }),
  );
  return { args: ["flow", who, "--plan", plan, "--save", tag, "--team-attach", "flows"] };
}

/** Lines that make the stand-in and mock alike work for a moment, and reply with the tag. */
function script(dice: Dice, tag: string) {
  const seconds = dice.pick([0, 0.05, 0.2, 0.5]);
  return [`%say ${tag}`, `!say ${tag}`, `%work ${seconds}`, `!sleep ${seconds}`];
}

/** Mail is only queued for a member that is busy. The one that started last probably is. */
function busyMember({ world, dice }: Move) {
  const [, alias] = world.logged("start").at(-1)!.words;
  const other = dice.pick(MEMBERS);
  return MEMBERS.find((address) => address.endsWith(`:${alias}`)) ?? other;
}
