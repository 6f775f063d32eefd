/** Where the paths in `expose=` really lead, and which of them would undo the sandbox. */
import { basename, dirname, join, resolve } from "node:path";
import { exposeItemText, parseExposeItem } from "../../../grammar/expose.ts";
import { expandHome, homePath, isWithin } from "../../base/platform/mod.ts";

/** An item as a grant holds it. A path starts at the teamfile's folder, and has no link left in it. */
export function realExposeItem(team: string, text: string): string {
  const item = parseExposeItem(text);
  if (item.kind !== "path") return exposeItemText(item);
  return exposeItemText({
    ...item,
    path: withoutLinks(resolve(dirname(team), expandHome(item.path))),
  });
}

/** Why an item of a grant can't be exposed, even if a person asks for it. */
export function whyNotExposed(text: string): string | undefined {
  const item = parseExposeItem(text);
  if (item.kind !== "path") return undefined;
  const { path } = item;
  const [home, own] = [Deno.env.get("HOME") || "/", homePath()].map(withoutLinks);
  if (isWithin(home, path)) return "it opens your whole home folder, with every key in it";
  if (isWithin(own, path) || isWithin(path, own)) {
    return "it opens LMCTL_HOME, which has your accounts, the grants and every workspace";
  }
  if (isWithin(path, "/proc")) return "it opens other processes, and their environment";
  // A socket can be used through a read-only folder.
  const shared = ["/tmp", "/run", "/var/run", "/dev"].map(withoutLinks);
  return shared.some((folder) => isWithin(folder, path)) || /^\/run\/user(?:\/\d+)?$/.test(path)
    ? "it opens every socket or device there, such as Docker's and ssh-agent's"
    : undefined;
}

/** What is missing, or can't be read, is kept as it is below the part that can. */
function withoutLinks(path: string): string {
  try {
    return Deno.realPathSync(path);
  } catch {
    return dirname(path) === path ? path : join(withoutLinks(dirname(path)), basename(path));
  }
}
