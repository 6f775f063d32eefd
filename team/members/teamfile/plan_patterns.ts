/** The teams that `plan` can write. */

export interface Pattern {
  /** The Lead's standing instructions. */
  notes: string;
  seats: readonly Seat[];
  /** The alias of the member that must approve the others' work. */
  reviewer?: string;
}

/** A member still to be given a provider. */
export interface Seat {
  alias: string;
  role: string;
  /** A coder changes files and runs the tests; a reader changes nothing. */
  kind?: "coder" | "reader";
}

const CODER: Seat = {
  alias: "Coder",
  role: "Make the change, and run the tests",
  kind: "coder",
};

export const DEFAULT_PATTERN = "review";

export const PATTERNS: ReadonlyMap<string, Pattern> = new Map<string, Pattern>([
  ["solo", {
    notes: "Work in small steps, and say what you did and what you checked.",
    seats: [{ ...CODER, alias: "Lead" }],
  }],
  ["pair", {
    notes: "Hand Coder one small step at a time, and read each change before you report it done.",
    seats: [{ alias: "Lead", role: "Plan the work, hand it out, and check the result" }, CODER],
  }],
  ["review", {
    notes: "Hand Coder one small step at a time. Nothing is done until Reviewer has read it.",
    reviewer: "Reviewer",
    seats: [
      { alias: "Lead", role: "Plan the work, hand it out, and report the result" },
      CODER,
      { alias: "Reviewer", role: "Find the bugs that the tests miss", kind: "reader" },
    ],
  }],
  ["research", {
    notes: "Ask Researcher one question at a time, and have Critic check each finding.\n" +
      "Write what holds up in durable-memory/.",
    seats: [
      { alias: "Lead", role: "Split the question up, and write the answer" },
      { alias: "Researcher", role: "Find the facts, and say where each is from", kind: "reader" },
      { alias: "Critic", role: "Look for what is wrong or missing in a finding", kind: "reader" },
    ],
  }],
]);
