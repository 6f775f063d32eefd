/** Questions and approvals: a member asks a person, waits, and is answered now or later. */
export { canAllowAlways } from "./allow_always.ts";
export { type Answer, answerAsk } from "./answer.ts";
export { approvalOfWork } from "./approve_work.ts";
export { type LateNews, lateNews } from "./late_news.ts";
export { askAwaitedBy, listAsks, openAsks, openAsksOfWork } from "./open_asks.ts";
export { askApproval, askQuestion, DEFAULT_ASK_MS } from "./wait_for_person.ts";
