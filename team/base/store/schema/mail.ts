/** Format 2: what led to a message, what a member says it is handling, and acknowledgements. */
export const MAIL_SCHEMA = `
ALTER TABLE messages ADD COLUMN caused_by INTEGER;
CREATE INDEX messages_queued ON messages (receiver_id, sender_id) WHERE state = 'queued';

CREATE TABLE handling (
  member_id INTEGER PRIMARY KEY,
  message_id INTEGER NOT NULL,
  since INTEGER NOT NULL
) STRICT;

ALTER TABLE messages ADD COLUMN acked_at INTEGER;
ALTER TABLE messages ADD COLUMN ack_note TEXT;
`;
