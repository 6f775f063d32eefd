/** Which of a repository's remotes work goes to, and which forge hosts it. */
import { git, gitOutput, repositoryAt, settingOf } from "../../base/git/mod.ts";
import { findProgram } from "../../base/platform/mod.ts";
import { LmctlError } from "../../error.ts";
import { someOf } from "../../words.ts";
import type { Forge } from "./forge.ts";
import { openGitHub } from "./github/github.ts";
import { Remote } from "./remote.ts";
import { runClient } from "./run_client.ts";

/**
 * Branches go where `git push` sends the base, or to origin if the base follows upstream, as it does
 * after `gh repo fork`. Pull requests go to the remote that `gh repo set-default` names, or else to the
 * one that the base follows: a remote named upstream may be another's project.
 */
export async function findRemote(
  checkout: string,
  { base = "HEAD", signal }: { base?: string; signal: AbortSignal },
): Promise<Remote> {
  const repository = await repositoryAt(checkout);
  const names = (await gitOutput(checkout, ["remote"])).split("\n").filter(Boolean);
  const known = (name?: string): string | undefined => names.find((each) => each === name);
  const setting = (key: string): string | undefined => settingOf(repository, key);
  const ref = (await git(checkout, ["rev-parse", "--symbolic-full-name", base])).stdout.trim();
  const local = ref.match(/^refs\/heads\/(.+)/)?.[1];
  const followed = local
    ? known(setting(`branch.${local}.remote`))
    : names.find((name) => ref.startsWith(`refs/remotes/${name}/`));
  const upstream = local
    ? followed && setting(`branch.${local}.merge`)?.replace("refs/heads/", "")
    : followed && ref.replace(`refs/remotes/${followed}/`, "");

  // A branch brings its base's history along, which an origin that isn't a fork may not be meant to have.
  const fork = followed === "upstream" ? known("origin") : undefined;
  const pushName = known(setting(`branch.${local}.pushremote`)) ??
    known(setting("remote.pushdefault")) ?? fork ?? followed ?? known("origin") ??
    (names.length === 1 ? names[0] : refuseRemotes(checkout, names));
  const name = names.find((each) => setting(`remote.${each}.gh-resolved`) === "base") ??
    followed ?? pushName;

  // `insteadOf` may lead from a short name to the forge, or from the forge to a mirror.
  const addressesOf = async (remote: string, ...flags: string[]): Promise<URL[]> => {
    const rewritten = await gitOutput(checkout, ["remote", "get-url", ...flags, remote]);
    const urls = [...new Set([rewritten, setting(`remote.${remote}.url`) ?? ""])];
    return (await Promise.all(urls.map((url) => addressIn(url, signal)))).flatMap((a) => a ?? []);
  };
  const [addresses, heads] = [await addressesOf(name), await addressesOf(pushName, "--push")];
  let forge: Forge | undefined;
  for (const address of addresses) {
    const head = heads.find(({ hostname }) => hostname === address.hostname);
    if (head) forge ??= await openGitHub({ address, head, signal });
  }
  return new Remote({ checkout, name, pushName, addresses, upstream, forge, signal });
}

/** A remote's address, with the real host in place of an alias from ssh's config. */
async function addressIn(url: string, signal: AbortSignal): Promise<URL | undefined> {
  const address = URL.parse(url.includes("://") ? url : url.replace(/^([^/:]+):\/?/, "ssh://$1/"));
  if (!address?.hostname) return undefined;
  if (!address.protocol.includes("ssh") || !findProgram("ssh")) return address;
  const { stdout } = await runClient(["ssh", "-G", "--", address.hostname], {
    peer: "ssh",
    signal,
  });
  address.hostname = stdout.match(/^hostname (\S+)$/m)?.[1] ?? address.hostname;
  return address;
}

function refuseRemotes(checkout: string, names: string[]): never {
  throw names.length === 0
    ? new LmctlError("invalid", `The repository in ${checkout} has no remote`, {
      hint: "add one with `git remote add origin URL`",
    })
    : new LmctlError("invalid", `Cannot tell which remote to use: ${someOf(names)}`, {
      hint: "choose with `git config remote.pushDefault NAME`",
    });
}
