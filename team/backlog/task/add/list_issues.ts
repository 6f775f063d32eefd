/** Which items of a list are issues of the team's repository. A commit would close any number. */
import { git } from "../../../base/git/mod.ts";
import { mayExist } from "../../../base/platform/mod.ts";
import { asError } from "../../../error.ts";
import { someOf } from "../../../words.ts";
import { findRemote } from "../../forge/mod.ts";
import type { ListedTask } from "../../list/mod.ts";

/** An item that seems to come from a forge. */
interface Numbered {
  key: string;
  number: number;
  title: string;
  url?: string;
}

interface Source {
  folder: string;
  isPiped: boolean;
  signal: AbortSignal;
}

/** The fields that `gh issue list` is usually asked for. */
const GH_FIELD =
  /^(?:number|title|body|id|state\w*|labels|assignees|author|comments|milestone|\w+edAt)$/;

/** Gives the issues' numbers by their items' keys, and what to say of those that only seem to be. */
export async function issuesAmong(
  items: readonly ListedTask[],
  source: Source,
): Promise<{ issues: Map<string, number>; warning?: string }> {
  const numbered = items.flatMap((item) => numberedOf(item) ?? []);
  if (numbered.length === 0) return { issues: new Map() };
  let why = "the repository isn't known to have such issues";
  const ours = await ownIssues(numbered, source).catch((thrown): Numbered[] => {
    source.signal.throwIfAborted();
    why = asError(thrown).message;
    return [];
  });
  const issues = new Map(ours.map(({ key, number }) => [key, number]));
  const others = numbered.flatMap(({ key, number }) => issues.has(key) ? [] : `#${number}`);
  const warning = others.length > 0 ? `no commit will close ${someOf(others)}: ${why}` : undefined;
  return { issues, warning };
}

function numberedOf({ key, finished, record = {} }: ListedTask): Numbered | undefined {
  const { number } = record;
  if (finished || typeof number !== "number" || !/^[1-9]\d{0,8}$/.test(`${number}`)) return;
  const [title, url] = [String(record.title).trim(), record.html_url ?? record.url];
  if (typeof url === "string") return { key, number, title, url };
  const isFromGh = Object.keys(record).every((name) => GH_FIELD.test(name));
  return isFromGh ? { key, number, title } : undefined;
}

/** Pull requests and other repositories' issues look the same, unless they have their address. */
async function ownIssues(
  items: readonly Numbered[],
  { folder, isPiped, signal }: Source,
): Promise<Numbered[]> {
  const hasRemote = mayExist(folder) && (await git(folder, ["remote"])).stdout !== "";
  const { addresses = [], forge } = hasRemote ? await findRemote(folder, { signal }) : {};
  const bare = items.filter(({ url }) => url === undefined);
  // A repository that no server hosts has no issue that could be closed by mistake.
  if (addresses.length === 0) return isPiped ? bare : [];
  const titles = await forge?.titlesOf(bare.map(({ number }) => number));
  return items.filter(({ number, title, url }) =>
    url === undefined
      ? titles?.get(number)?.trim() === title
      : addresses.some((address) => url.toLowerCase() === issueAt(address, number))
  );
}

function issueAt({ hostname, pathname }: URL, number: number): string {
  const path = pathname.replace(/(?:\.git)?\/?$/, "");
  return `https://${hostname.replace(/^ssh\./, "")}${path}/issues/${number}`.toLowerCase();
}
