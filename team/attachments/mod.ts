/** What a message can have besides its text: attached files, and a schema for its reply. */
export { attach, type Attached, type Attachment } from "./attach.ts";
export { readAttachment } from "./read_file.ts";
export { readSchema } from "./schema.ts";
