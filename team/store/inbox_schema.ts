export const INBOX_SCHEMA = "";
