/** The system's own folders, and the secrets that lie in them. */
import { entriesOf, look, textOf } from "./paths.ts";

export const LINUX: readonly string[] = [
  ...["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/etc", "/opt"],
  ...["/nix/store", "/gnu/store", "/run/current-system", "/var/cache/fontconfig"],
  // These are often links to somewhere under /run or /var.
  ...["/etc/resolv.conf", "/etc/ssl/certs", "/etc/ssl/ca-bundle.pem", "/etc/localtime"],
];

const MACOS = [
  ...["/usr", "/bin", "/sbin", "/etc", "/opt", "/nix/store", "/Applications", "/Library/Apple"],
  ...["/Library/Developer", "/Library/Frameworks", "/Library/Java", "/Library/Fonts"],
  ...["/Library/Preferences", "/Library/Perl", "/Library/Ruby", "/Library/Python"],
  // Not all of /System, since /System/Volumes/Data is a second way to every home.
  ...["/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot", "/System/iOSSupport"],
  ...["/var/db/timezone", "/var/db/dyld", "/var/db/xcode_select_link", "/var/select"],
  "/etc/resolv.conf",
];

export const SYSTEM: readonly string[] = Deno.build.os === "darwin" ? MACOS : LINUX;

/** Settings that anyone may read, and in which people put tokens all the same. */
export const SYSTEM_SETTINGS: readonly string[] = [
  ...["/etc/environment", "/etc/gitconfig", "/etc/npmrc", "/etc/pip.conf", "/etc/gemrc"],
  ...["/usr/etc/npmrc", "/usr/local/etc/npmrc", "/usr/local/etc/gitconfig", "/etc/uv/uv.toml"],
  ...["/opt/homebrew/etc/npmrc", "/opt/homebrew/etc/gitconfig", "/etc/conda/.condarc"],
];
export const CREDENTIAL = /_auth|token|passw|secret|api.?key|extraheader|:\/\/[^/\s]+@/i;

/** How deep to look in each folder. The programs in /opt are too many to look through. */
export const DEPTHS = { "/etc": 4, "/usr/local/etc": 3, "/opt": 1 };
/** These hold hundreds of links and public files. */
const PUBLIC = /^\/etc\/(alternatives|ssl\/certs|fonts|rc.\.d|ca-certificates)$/;

/**
 * What not every user of this machine may read, such as /etc/shadow and ssh's host keys. Root needs
 * no capability to read those, as it owns them.
 */
export function systemSecrets(): string[] {
  const closed = Object.entries(DEPTHS).flatMap(([folder, depth]) => closedIn(folder, depth));
  return [...closed, ...SYSTEM_SETTINGS.filter(holdsCredential)];
}

export function holdsCredential(file: string): boolean {
  return CREDENTIAL.test(textOf(file)?.replace(/^\s*[#;].*/gm, "") ?? "");
}

/** Whether a git config has a token, in a remote's address or in a header. */
export function holdsLogin(config: string): boolean {
  return look(config)?.isFile === true &&
    /extraheader|https?:\/\/[^/\s]+@/i.test(textOf(config) ?? "");
}

function closedIn(folder: string, depth: number): string[] {
  return entriesOf(folder).flatMap(({ name, isSymlink, isDirectory, isFile }) => {
    if (isSymlink) return [];
    const path = `${folder}/${name}`;
    const isOpen = (isDirectory || isFile) && ((look(path)?.mode ?? 0) & 0o004) !== 0;
    if (!isOpen) return [path];
    return isDirectory && depth > 1 && !PUBLIC.test(path) ? closedIn(path, depth - 1) : [];
  });
}
