/** All that differs among the kinds of turn. The dashboard's page reads it too, so it imports nothing. */

/**
 * Why a member is held. `mail` delivers a lane, `op` is a step of a flow, and in a `verdict` a
 * reviewer judges another's work. While lmctl has a member's work checked or reviewed, a `check`
 * or `review` holds that member, and no provider runs.
 */
export type TurnKind =
  | "chat"
  | "seed"
  | "refresh"
  | "mail"
  | "op"
  | "task"
  | "verdict"
  | "terminal"
  | "merge"
  | "check"
  | "review";

export interface TurnTraits {
  /** A provider runs for lmctl, so it has a cost and counts towards the caps. */
  paid?: true;
  /** Its message is work. It can be steered, and its process stays warm for the next. */
  work?: true;
  /** Its only message is the briefing of a new session. */
  briefing?: true;
  /** It delivers its sender's lane, and a report lists it among the member's chats. */
  conversation?: true;
  /** It judges the work of the turn before it. Nobody sent it. */
  judging?: true;
  /** Its sender takes the outcome itself, and is never told of it later. */
  awaitedBySender?: true;
  /** Its failure is no item of "needs you", since its flow, review or lane tells of it, or a person saw it. */
  reportedElsewhere?: true;
  /** The state that its member is shown in, if that isn't `working`. */
  shownAs?: "terminal" | "checking" | "reviewing";
  /** Why it takes no steering. */
  notSteerable?: string;
  /** What holds the member, for the error that says that it is busy. */
  holder(sender: string): string;
}

const WORK = { paid: true, work: true } as const;
const BRIEFING = { paid: true, briefing: true, awaitedBySender: true } as const;

export const TURN_KINDS: Readonly<Record<TurnKind, TurnTraits>> = {
  chat: { ...WORK, conversation: true, holder: (sender) => `a chat from ${sender}` },
  mail: {
    ...WORK,
    conversation: true,
    reportedElsewhere: true,
    holder: (sender) => `queued mail from ${sender}`,
  },
  op: {
    ...WORK,
    awaitedBySender: true,
    reportedElsewhere: true,
    holder: (sender) => `a flow op from ${sender}`,
  },
  task: { ...WORK, awaitedBySender: true, holder: () => "a task" },
  verdict: {
    ...WORK,
    awaitedBySender: true,
    reportedElsewhere: true,
    holder: (sender) => `a review for ${sender}`,
  },
  seed: {
    ...BRIEFING,
    notSteerable: "it is being seeded",
    holder: (sender) => `a seed by ${sender}`,
  },
  refresh: {
    ...BRIEFING,
    notSteerable: "it is being refreshed",
    holder: (sender) => `a refresh by ${sender}`,
  },
  terminal: {
    reportedElsewhere: true,
    shownAs: "terminal",
    notSteerable: "it is open in a terminal",
    holder: () => "a terminal",
  },
  merge: { notSteerable: "its work is being merged", holder: (sender) => `a merge by ${sender}` },
  check: {
    judging: true,
    shownAs: "checking",
    notSteerable: "its turn has ended, and its work is being checked",
    holder: () => "a check of its work",
  },
  review: {
    judging: true,
    shownAs: "reviewing",
    notSteerable: "its turn has ended, and its work is being reviewed",
    holder: () => "a review of its work",
  },
};
