/** Gets messages to members: `chat`, the delivery of lanes, and the relay. */
export { chat, type ChatRequest } from "./chat.ts";
export { deliverMessage, withdrawMessage } from "./deliver.ts";
export { awaitMessage, collectReply, findMessage, isOpen } from "./read.ts";
export { type RelayEvent, runRelay } from "./relay.ts";
export { announceRelay, findRelay, lockRelay, type RelayInfo, stopRelay } from "./relay_process.ts";
