import { LmctlError } from "../../error.ts";

/** `key` is the same at each reading. `needs` has keys of the list, and `after` tasks' ids. */
export interface ListedTask extends Partial<Record<"id" | "for" | "check", string>> {
  key: string;
  title: string;
  body: string;
  /** How its list says that it isn't to be done, such as `closed`. */
  finished?: string;
  needs?: string[];
  after?: string[];
  /** What a tracker's record holds, which may show it to be an issue. */
  record?: Record<string, unknown>;
}

/** An entry in any format, whose first line is its title. It names others by their id or place. */
export type ListItem = Partial<ListedTask> & { place: string; text: string } & Links;
type Links = { section?: string; before?: string[]; parent?: string };

/** An id at the start of a title: `T001`, `SHOP-2`, `1.` or `1.2`. */
export const ITEM_ID = /^[*[]*([A-Z]+(?:-|\d)\d+[a-z]?(?:\.\d+)*|\d+(?:\.\d+)+|\d+(?=\.\s))\b/;

/** Letter case, curled quotes, invisible marks and a final full stop don't make a new task. */
export function fold(title: string): string {
  return title.normalize("NFKC").toLowerCase().replace(/\p{Cf}/gu, "").replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"').replace(/\.$/, "").trim();
}

export function refuse(where: string, cause: string, hint?: string): never {
  throw new LmctlError("invalid", `Cannot read tasks from ${where}: ${cause}`, { hint });
}
