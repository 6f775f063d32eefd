/**
 * Who may write to a repository. `authorAssociation` can't tell: a member of the organisation or a
 * collaborator may have only read access, and a private member who may write looks like a stranger.
 */
import type { Json } from "../../../../providers/contract.ts";
import { parseJson } from "../../../json.ts";
import { lookEveryMs } from "../pace.ts";
import type { Gh, Repo } from "./gh.ts";

export const ACTOR = "{ __typename login }";
export const COMMENT = `id url body isMinimized viewerDidAuthor author ${ACTOR} editor ${ACTOR}`;

const LOOKS_KEPT = 10;

export class Writers {
  readonly #gh: Gh;
  readonly #repo: Repo;
  readonly #known = new Map<string, { mayWrite: boolean; askedAt: number }>();

  constructor(gh: Gh, repo: Repo) {
    this.#gh = gh;
    this.#repo = repo;
  }

  /** GitHub tells only those who may write themselves. Anyone else can be sure only of the owner. */
  async has(actor: Json): Promise<boolean> {
    // A bot has its name without "[bot]" here, and a user may have the same one.
    const login = actor.string("__typename") === "User" && actor.string("login");
    if (!login) return false;
    const { owner, name } = this.#repo;
    if (login.toLowerCase() === owner.toLowerCase()) return true;
    const known = this.#known.get(login);
    if (known && Date.now() - known.askedAt < LOOKS_KEPT * lookEveryMs()) return known.mayWrite;
    const path = `repos/${owner}/${name}/collaborators/${encodeURIComponent(login)}/permission`;
    const permission = parseJson(await this.#gh.get(path) ?? "").string("permission");
    const mayWrite = permission === "admin" || permission === "write";
    this.#known.set(login, { mayWrite, askedAt: Date.now() });
    return mayWrite;
  }

  /** Whether a comment's author and its last editor are both writers, or the user themselves. */
  async wrote(comment: Json, authorCanPush?: boolean): Promise<boolean> {
    const [author, editor] = [comment.at("author"), comment.at("editor")];
    if (author.string("__typename") !== "User" || comment.boolean("isMinimized")) return false;
    const isEditedByOther = editor.value !== null && !isSameActor(author, editor);
    if (isEditedByOther && !await this.has(editor)) return false;
    return comment.boolean("viewerDidAuthor") || (authorCanPush ?? await this.has(author));
  }
}

export function isSameActor(one: Json, other: Json): boolean {
  return ["__typename", "login"].every((field) => one.string(field) === other.string(field));
}

/** As GitHub shows it, also for an app or a deleted account. */
export function loginOf(actor: Json): string {
  return `${actor.string("login") ?? "ghost"}${
    actor.string("__typename") === "Bot" ? "[bot]" : ""
  }`;
}
