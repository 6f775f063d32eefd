/** What the stand-in for GitHub knows, and what people do there. */
import { BareRepository } from "./bare_repository.ts";

export const REPO = "acme/shop";
/** Who gh is logged in as. */
export const VIEWER = "me";

export interface Said {
  id: string;
  author: string;
  body: string;
  editor?: string;
  state?: string;
  isMinimized?: boolean;
  /** The review that a comment on a line is part of. */
  review?: Said;
}

export interface Pull {
  id: string;
  number: number;
  title: string;
  body: string;
  draft: boolean;
  state: "OPEN" | "CLOSED" | "MERGED";
  from: BareRepository;
  branch: string;
  base: string;
  head: string;
  mergedAs?: string;
  updatedAt: string;
  events: string[];
  comments: Said[];
  reviews: Said[];
  threads: { id: string; path: string; line: number; isResolved?: boolean; comments: Said[] }[];
}

export interface Check {
  name: string;
  /** Null while it runs. */
  conclusion: string | null;
  log?: string;
  /** With this it is another service's status, and no job of GitHub Actions. */
  description?: string;
  /** What set its workflow off, and who. */
  event?: string;
  creator?: string;
}

export class Hub {
  readonly repo: BareRepository;
  readonly forks: BareRepository[] = [];
  /** Anyone else is a stranger. A name that ends in `[bot]` is an app's. */
  readonly roles: Record<string, string> = {
    [VIEWER]: "write",
    maintainer: "maintain",
    triager: "triage",
    reader: "read",
  };
  readonly issues = [];
  readonly pulls: Pull[] = [];
  readonly checks: (Check & { commit: string; jobId: number; startedAt: string })[] = [];
  #count = 0;
  #lastNumber = 0;
  #clock = 0;

  constructor(readonly root: string) {
    this.repo = new BareRepository(root, REPO);
  }

  /** Each moment is later than the last, as GitHub's are for people's actions. */
  now() {
    this.#clock = Math.max(this.#clock + 1, Date.now());
    return new Date(this.#clock).toISOString();
  }

  mayWrite(login: string) {
    return ["write", "maintain", "admin"].includes(this.roles[login]);
  }

  nextNumber() {
    return ++this.#lastNumber;
  }

  addIssue(title: string, body = "", { author = "stranger", labeller = "triager" } = {}) {
    const [number, createdAt] = [this.nextNumber(), this.now()];
    const issue = { id: `I_${number}`, number, title, body, author, createdAt, state: "OPEN" };
    this.issues.push(Object.assign(issue, { comments: [], labellings: [], renames: [] }));
    this.label(issue, "ready", labeller);
    return this.issues.at(-1);
  }

  label(issue, name: string, actor: string) {
    issue.labellings.push({ name, actor, createdAt: issue.updatedAt = this.now() });
  }

  editIssue(issue, editor: string, { title, body }: { title?: string; body?: string }) {
    const at = issue.updatedAt = this.now();
    if (body) Object.assign(issue, { body, editor, lastEditedAt: at });
    if (!title) return;
    issue.title = title;
    issue.renames.push({ actor: editor, createdAt: at });
  }

  /** Comments on an issue, or in a pull request's conversation. */
  comment(on, author: string, body: string, more: Partial<Said> = {}) {
    return this.#say(on, on.comments, { author, body, ...more });
  }

  review(pull: Pull, author: string, state: string, body = "") {
    return this.#say(pull, pull.reviews, { author, body, state });
  }

  commentOnLine(pull: Pull, author: string, place: string, body: string, more: Partial<Said> = {}) {
    const [path, line] = place.split(":");
    const thread = { id: `PRRT_${++this.#count}`, path, line: Number(line), comments: [] };
    pull.threads.push(thread);
    this.replyIn(pull, thread, { author, body, ...more });
    return pull.threads.at(-1)!;
  }

  replyIn(pull: Pull, thread, said: Omit<Said, "id">) {
    const review = this.review(pull, said.author, said.state ?? "COMMENTED");
    return this.#say(pull, thread.comments, { ...said, review });
  }

  /** What lmctl has said on a pull request. */
  replies(pull: Pull) {
    return [...pull.comments, ...pull.threads.flatMap(({ comments }) => comments)]
      .filter(({ body }) => body.startsWith("<!-- lmctl "));
  }

  addCheck(commit: string, check: Check) {
    this.checks.push({ ...check, commit, jobId: 9e10 + ++this.#count, startedAt: this.now() });
    return this.checks.at(-1)!;
  }

  /** Notes where the branches of open pull requests are now, and gives the repository's branches. */
  sync() {
    const tips = new Map([this.repo, ...this.forks].map((each) => [each, each.tips()]));
    for (const pull of this.pulls.filter(({ state }) => state === "OPEN")) {
      const head = tips.get(pull.from)!.get(pull.branch) ?? pull.head;
      if (head === pull.head) continue;
      if (pull.from !== this.repo) this.repo.git("fetch", "-q", pull.from.dir, head);
      Object.assign(pull, { head, updatedAt: this.now() });
    }
    return tips.get(this.repo)!;
  }

  merge(pull: Pull, how: "merge" | "squash" | "rebase") {
    this.sync();
    this.repo.merge(pull.base, pull.head, how);
    pull.mergedAs = this.repo.tip(pull.base);
    this.close(pull, "MERGED");
  }

  close(pull: Pull, state: Pull["state"] = "CLOSED") {
    Object.assign(pull, { state, updatedAt: this.now() }).events.push("ClosedEvent");
  }

  /** As with `gh pr merge --delete-branch`, the pull requests on top of it are closed. */
  deleteBranch(branch: string) {
    this.repo.git("update-ref", "-d", `refs/heads/${branch}`);
    for (
      const pull of this.pulls.filter(({ base, state }) => base === branch && state === "OPEN")
    ) {
      pull.events.push("BaseRefDeletedEvent");
      this.close(pull);
    }
  }

  #say(on, list: Said[], said: Omit<Said, "id">) {
    on.updatedAt = this.now();
    list.push({ ...said, id: `C_${++this.#count}` });
    return list.at(-1)!;
  }
}
