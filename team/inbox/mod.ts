/** The shared inbox of `lmctl team`. */
export { findInbox, listInboxes, lookUpInbox, ownName } from "./find.ts";
export {
  addMembers,
  checkInboxName,
  createInbox,
  EVERYONE,
  type Inbox,
  inboxById,
  memberNamed,
  namesOf,
  newId,
  newInbox,
  SHELL_SENDER,
  splitNames,
} from "./inbox.ts";
export { exportInbox, importInbox, messageJson, readTeamFile, type TeamFile } from "./lionagi.ts";
export { Handover, waitingFor } from "./receive.ts";
export { postMessage } from "./send.ts";
