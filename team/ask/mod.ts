/** Questions and approvals: a member asks a person, waits, and is answered now or later. */
export { type LateNews, lateNews, markNewsTold } from "./late_news.ts";
export { DEFAULT_ASK_MS } from "./wait_for_person.ts";
