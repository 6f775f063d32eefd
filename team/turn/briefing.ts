/** What lmctl tells a member about itself and its team. */
import { grantAskedBy, instructionsOf } from "../members/access/mod.ts";
import { type Checks, checksFor } from "../base/policy/mod.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import { type AddressedMember, memoryFolder } from "../members/teamfile/mod.ts";
import { describeSandbox } from "./sandbox/mod.ts";

type Briefed = AddressedMember & { caller: Caller };

/** The parts of a briefing that can change while a session lasts. */
interface Facts {
  alias: string;
  role: string;
  roster: string;
  /** How its work is checked. */
  checks: string;
  /** What its commands may do. Earlier releases stored none. */
  sandbox?: string;
  /** The text of its `instructions=` file. */
  instructions: string;
  /** Only the Lead has notes. */
  notes?: string;
}

/** Some CLIs take the system prompt in one argument. Longer notes are only sent as a message. */
const NOTES_IN_SYSTEM_PROMPT = 8000;

/** The standing instructions, sent with every turn, so that they outlast a compacted history. */
export function systemPrompt(target: Briefed): string {
  return briefing(target, NOTES_IN_SYSTEM_PROMPT);
}

/** A member's `instructions=`, for a session that gets no briefing. It is empty if there are none. */
export function ownInstructions(target: Briefed): string {
  return instructionsParagraph(instructionsOf(target));
}

/** Tells a member what its sandbox is. It is empty if it has none. */
export function sandboxInstructions({ caller, member }: Briefed): string {
  return caller.runtime.settings.sandbox ? describeSandbox(grantAskedBy(member)) : "";
}

function instructionsParagraph(instructions: string): string {
  return instructions && `Your own standing instructions:\n${instructions}`;
}

function briefing(target: Briefed, mostNotes = Infinity): string {
  const { alias, role, roster, checks, sandbox, instructions, notes } = factsOf(target);
  const lead = notes !== undefined;
  return [
    `You are ${alias}, ${lead ? "the Lead" : "a member"} of the lmctl team ${target.team.path}.`,
    role && `Your role: ${role}`,
    instructionsParagraph(instructions),
    target.member.line.worktree &&
    "You work in a git worktree of your own: commit your work there.",
    checks,
    sandbox,
    roster ? `Your teammates:\n${roster}` : "You have no teammates yet.",
    "To hand a teammate work, call the `chat` tool of the `lmctl` MCP server (mcp__lmctl__chat) " +
    "with `member` (an alias, or FILE:ALIAS for another team) and `text`. If you have no such " +
    'tool, run `lmctl chat ALIAS "TEXT"`. Your own sub-agent and messaging tools do not reach ' +
    "teammates. A call returns the teammate's reply; calls to different members can run in " +
    "parallel. If a member is busy, call again with `wait` (--wait). If a call is cut off, the " +
    "teammate still finishes: collect the reply with `mail_read` (`lmctl mail read ID --wait`), " +
    "and don't send the work again. To answer whoever called you, just reply. `steer` adds " +
    "to a teammate's running turn, and `ask` puts a question to the person.",
    `The team's lasting knowledge is in ${memoryFolder(target.team.path)}/. Read it before you ` +
    "start work, beginning with index.md, and keep it current: your session can be replaced at " +
    "any time, and only what is written there survives.",
    lead && ADMINISTRATION,
    notes && notes.length <= mostNotes &&
    `The teamfile's notes are your standing instructions:\n${notes}`,
  ].filter(Boolean).join("\n\n");
}

const ADMINISTRATION = "As the Lead you also look after the team. Ping each new member once, to " +
  "see that it answers (`refresh` gives an unseeded one its session). Watch `health`, and look at " +
  "a member's turns with `tail`. When one drifts or its context is nearly full, have it bring " +
  "durable-memory/ up to date, then `refresh` it. Each is an lmctl tool and an `lmctl` command.";

/** The first message of a session. */
export function firstMessage(target: Briefed): string {
  return `${briefing(target)}\n\nStart no work now. Reply with a short acknowledgement, and read ` +
    "durable-memory/ when your first task comes.";
}

/** What a session has been told, to store with it. */
export function briefingRecord(target: Briefed): string {
  return JSON.stringify(factsOf(target));
}

/** What changed since a member was last told, if anything. A session from elsewhere is told all. */
export function briefingUpdate(target: Briefed, record?: string): string | undefined {
  if (record === undefined) return `[lmctl] ${briefing(target)}`;
  const before: Facts = JSON.parse(record);
  const now = factsOf(target);
  const changes = [
    now.alias !== before.alias && `You are now called ${now.alias}.`,
    now.role !== before.role &&
    (now.role ? `Your role is now: ${now.role}` : "You have no set role."),
    now.roster !== before.roster &&
    (now.roster ? `Your teammates are now:\n${now.roster}` : "You have no teammates now."),
    now.checks !== before.checks && (now.checks || "Your work is no longer checked."),
    now.sandbox !== (before.sandbox ?? "") &&
    (now.sandbox || "What you were told of your sandbox no longer holds."),
    now.instructions !== before.instructions &&
    (now.instructions
      ? `Your own standing instructions are now:\n${now.instructions}`
      : "Your own standing instructions were removed."),
    now.notes === undefined && before.notes !== undefined && "You are no longer the Lead.",
    now.notes !== undefined && before.notes === undefined && `You are the Lead. ${ADMINISTRATION}`,
    now.notes !== undefined && now.notes !== (before.notes ?? "") &&
    (now.notes ? `Your standing instructions are now:\n${now.notes}` : "The notes were removed."),
  ].filter(Boolean);
  return changes.length > 0
    ? ["[lmctl] The teamfile has changed.", ...changes].join("\n")
    : undefined;
}

/** Tells a member what its changes must pass. It is empty if there is nothing. */
export function describeChecks({ commands, reviewers, protect }: Checks): string {
  const demands = [
    ...commands.map((command) => `\`${command}\` passes`),
    ...reviewers.map((reviewer) => `${reviewer} approves`),
    ...protect.length > 0 ? [`nothing in ${protect.join(", ")} has changed`] : [],
  ];
  return demands.length === 0 ? "" : `Your changes are done only when ${demands.join(" and ")}. ` +
    "lmctl sees to that after your turn, and sends you what it finds.";
}

function factsOf(target: Briefed): Facts {
  const { team, member } = target;
  const [lead] = team.members;
  const roster = team.members.filter((mate) => mate.id !== member.id).map((mate) => {
    const { provider, role, access, worktree, sessionDir } = mate.line;
    const traits = [
      mate === lead && "the Lead",
      provider,
      access === "read" && "read-only",
      worktree && `in a worktree${sessionDir ? ` at ${sessionDir}` : ""}, which \`diff\` shows`,
    ];
    const about = traits.filter(Boolean).join(", ") || "another team's Lead";
    return `- ${mate.alias} (${about})${role ? `: ${role}` : ""}`;
  });
  return {
    alias: member.alias,
    role: member.line.role ?? "",
    roster: roster.join("\n"),
    checks: describeChecks(checksFor({}, grantAskedBy(member), true)),
    sandbox: sandboxInstructions(target),
    instructions: instructionsOf(target),
    notes: member.id === lead.id ? team.file.notes.trim() : undefined,
  };
}
