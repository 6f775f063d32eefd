/** The shared inbox of `lmctl team`. */
export { deleteInbox } from "./delete.ts";
export { findInbox, inboxNames, listInboxes, lookUpInbox, ownName } from "./find.ts";
export {
  addMembers,
  checkInboxName,
  createInbox,
  EVERYONE,
  type Inbox,
  inboxById,
  inboxFile,
  memberNamed,
  namesOf,
  newId,
  newInbox,
  readThread,
  SHELL_SENDER,
  splitNames,
  type ThreadEntry,
} from "./inbox.ts";
export { exportInbox, importInbox, messageJson, readTeamFile, type TeamFile } from "./lionagi.ts";
export {
  HeldMessages,
  receiveFromInbox,
  threadEntry,
  unreadBy,
  unreadIn,
  waitingFor,
} from "./receive.ts";
export { postMessage, sendToInbox } from "./send.ts";
