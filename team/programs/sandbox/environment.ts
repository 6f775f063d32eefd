/** The variables that a confined command gets. */
import { join } from "node:path";
import { installVariables, isNetworkVariable } from "./installs.ts";
import { hasNetwork, type Policy } from "./policy.ts";
import { type View, viewOf } from "./view.ts";

export interface Environment {
  /** The names of those that it inherits. Their values may be secrets. */
  passed: string[];
  /** Those that lmctl sets. None is a secret. */
  set: Record<string, string>;
}

/** The last one marks processes, so that lmctl finds them. */
const ALWAYS = ["PATH", "LANG", "LANGUAGE", "TZ", "TERM", "LMCTL_TURN_MARK"];

/** The locale, and what chooses a toolchain's version or says how it builds. */
const HARMLESS = new RegExp(`^(?:${
  [
    "LC_[A-Z]+|LOCALE_ARCHIVE",
    "(?:PYENV|RBENV|NODENV|GOENV|JENV|(?:ASDF|MISE)_[A-Z]+)_VERSION",
    "RUSTUP_TOOLCHAIN|RUSTFLAGS|GOTOOLCHAIN|GOFLAGS|CGO_ENABLED|NVM_BIN|CONDA_DEFAULT_ENV",
    "CC|CXX|CFLAGS|CXXFLAGS|CPPFLAGS|LDFLAGS|PKG_CONFIG_PATH|SDKROOT|DEVELOPER_DIR",
  ].join("|")
})$`);

/**
 * Maven notes which mirror a download came from, and fetches it again if its settings lack that one,
 * as they do after a set-up. It takes any download for which it finds no such note.
 */
const ANY_MAVEN_MIRROR = " -Daether.enhancedLocalRepository.trackingFilename=_none";

/** For a CLI that confines commands itself. */
export function sandboxEnv(policy: Policy): Environment {
  return environmentOf(policy, viewOf(policy));
}

/** Whether every confined command gets a variable. */
export function isHarmlessVariable(name: string): boolean {
  return ALWAYS.includes(name) || HARMLESS.test(name);
}

/** Java takes the home from the system's list of users, and not from HOME. */
export function homeVariables({ home, installs }: Policy): Record<string, string> {
  return {
    GRADLE_USER_HOME: join(home, ".gradle"),
    ...!/\s/.test(home) && { MAVEN_OPTS: `-Duser.home=${home}${installs ? "" : ANY_MAVEN_MIRROR}` },
  };
}

export function environmentOf(policy: Policy, view: View): Environment {
  const { home, installs, expose } = policy;
  const isPassed = (name: string): boolean =>
    HARMLESS.test(name) || (hasNetwork(policy) && isNetworkVariable(name));
  const ofInstalls = installs && installVariables(installs);
  const exposed = expose.flatMap((item) => item.kind === "variable" ? [item.name] : []);
  const set: Record<string, string> = {
    ...view.toolchainVariables,
    ...ofInstalls?.set,
    ...homeVariables(policy),
  };
  for (const name of exposed) delete set[name];
  set.HOME = home;
  const passed = [
    ...[...ALWAYS, ...Object.keys(Deno.env.toObject()).filter(isPassed)],
    ...[...ofInstalls?.passed ?? [], ...exposed],
  ];
  return {
    passed: [...new Set(passed)].filter((name) => /^[A-Za-z_]\w*$/.test(name) && !(name in set)),
    set,
  };
}
