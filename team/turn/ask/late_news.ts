import { steeringOwedTo, Store, untoldAnswers } from "../../base/store/mod.ts";
import { excerpt } from "../../words.ts";
import { askName } from "./open_asks.ts";

/** What came too late for a member's last turn, and so goes into the prompt of its next. */
export interface LateNews {
  /** One paragraph for each answer or steering text. */
  notices: string[];
  answerIds: number[];
  steeringIds: number[];
}

/** Call it while the member is held. The news stays owed until a turn that carries it succeeds. */
export function lateNews(store: Store, memberId: number): LateNews {
  const answers = untoldAnswers(store, memberId);
  const steering = steeringOwedTo(store, memberId);
  return {
    notices: [
      ...answers.map(({ id, text, answer }) =>
        `[lmctl] You asked (${askName(id)}): ${JSON.stringify(excerpt(text, 500))}\n` +
        `The person has now answered:\n${answer}`
      ),
      ...steering.map(({ text }) =>
        `[lmctl] This was sent to steer your last turn, which ended before you read it:\n${text}`
      ),
    ],
    answerIds: answers.map(({ id }) => id),
    steeringIds: steering.map(({ id }) => id),
  };
}
