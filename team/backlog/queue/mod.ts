/** Checks candidates on top of each other, and lands them. `plan_queue.ts` has the rules. */
export { mergeOnto } from "./merge_onto.ts";
export {
  type Entrant,
  type Judgement,
  type Merge,
  MergeQueue,
  type Outcome,
  type Place,
  type Tip,
  type TrialContext,
} from "./merge_queue.ts";
