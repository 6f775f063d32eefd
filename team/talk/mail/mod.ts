/** Gets messages to members: `chat`, the delivery of lanes, and the relay. */
export { chat } from "./chat.ts";
export { deliverMessage } from "./deliver.ts";
export {
  lostMessages,
  type MemberName,
  type MessageSummary,
  pendingMail,
  queuedNames,
  sentMail,
  summarize,
  summarizeLane,
} from "./list.ts";
export { awaitMessage, collectReply, findMessage, isOpen, readMessage } from "./read.ts";
export { type RelayEvent, runRelay } from "./relay.ts";
export {
  announceRelay,
  findRelay,
  lastRelay,
  lockRelay,
  type RelayInfo,
  stopRelay,
} from "./relay_process.ts";
export { chatForReply, type ReplyRequest, storedReply, type TurnReply } from "./reply.ts";
export { checkText } from "./size_limit.ts";
export { handleMessage, type MessageTree, messageTrees, wasSeen } from "./message_tree.ts";
export { ackMessage, cancelMessage } from "./withdraw.ts";
export { attach, type Attached, type Attachment, removeUnusedAttachments } from "./attach.ts";
export { bodyOf, readAttachment, readInput } from "./read_input.ts";
export { readSchema } from "./reply_schema.ts";
