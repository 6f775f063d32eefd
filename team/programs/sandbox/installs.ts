/** What a command needs to download packages: caches, registries, proxies and certificates. */
import { isAbsolute, join } from "node:path";
import { look, textOf, userHome } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { addressesIn, withoutLogin } from "./registry_addresses.ts";

/** Caches that only an install uses. Later commands get empty ones of their own, and can write there. */
const CACHE_VARIABLES = {
  npm_config_cache: "npm",
  pnpm_config_store_dir: "pnpm",
  BUN_INSTALL_CACHE_DIR: "bun",
  COMPOSER_CACHE_DIR: "composer",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
};

/** Caches that later commands read too, by their place in the home. */
export const CACHES_IN_HOME = {
  ".cargo/registry": "cargo-registry",
  ".cargo/git": "cargo-git",
  "go/pkg/mod": "go-modules",
  ".cache/ms-playwright": "playwright",
};

/** Without these, cargo doesn't find the crates that it fetched from a mirror. */
const NEEDED_OFFLINE = [".cargo/config.toml", ".cargo/config"];

const PNPM_SETTINGS = [".config/pnpm/rc", ".config/pnpm/auth.ini", ".config/pnpm/config.yaml"];

/** Settings in which the addresses can be told from the rest. */
const PLAIN_SETTINGS = [
  ...[".npmrc", ".yarnrc", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml"],
  ...[...PNPM_SETTINGS, ".config/go/env", ...NEEDED_OFFLINE],
];

/** The package managers' settings, by their place in the home. */
export const SETTINGS = [
  ...PLAIN_SETTINGS,
  ...[".yarnrc.yml", ".bunfig.toml", ".cargo/credentials.toml", ".condarc"],
  ...[".cargo/credentials", ".config/pypoetry/config.toml", ".config/pypoetry/auth.toml"],
  ...[".m2/settings.xml", ".gradle/gradle.properties", ".bundle/config", ".gemrc"],
  ...[".config/composer/auth.json", ".composer/auth.json", ".nuget/NuGet/NuGet.Config"],
];

const ADDRESS_VARIABLE =
  /^(?:(?:p?npm_config|yarn|corepack_npm)_registry|(?:pip|uv)_(?:(?:extra_|default_|no_)?index(?:_url)?|find_links)|pip_trusted_host|go(?:proxy|private|sumdb|nosumdb|noproxy)|cargo_registries_\w+_index|playwright_download_host|jsr_url)$/i;
const LOGIN_VARIABLE =
  /^(?:NPM_TOKEN|NODE_AUTH_TOKEN|YARN_NPM_\w+|COMPOSER_AUTH|DENO_AUTH_TOKENS|CARGO_REGISTRIES_\w+|POETRY_HTTP_BASIC_\w+|UV_INDEX_\w+|BUNDLE_\w+__\w+)$/;

const CERTIFICATE_VARIABLES = [
  ...["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "PIP_CERT"],
  ...["CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "CARGO_HTTP_CAINFO", "DENO_CERT", "npm_config_cafile"],
  "NPM_CONFIG_CAFILE",
];
const PROXY_VARIABLE = /^(?:(?:npm_config_)?(?:https?_|all_|no_?)?proxy|DENO_TLS_CA_STORE)$/i;

export function isNetworkVariable(name: string): boolean {
  return PROXY_VARIABLE.test(name) || CERTIFICATE_VARIABLES.includes(name);
}

/** The certificates that the user's variables and npm's settings name. */
export function networkFiles(): string[] {
  const ofNpm = textOf(settingsPath(".npmrc"))?.match(/^cafile\s*=\s*(.+)/m)?.[1].trim();
  return [...CERTIFICATE_VARIABLES.map((name) => Deno.env.get(name)), ofNpm]
    .flatMap((path) => path && isAbsolute(path) ? [path] : []);
}

/** The user's settings that the command may read whole, by their place in the home. */
export function wholeSettings({ installs }: Policy): string[] {
  return installs?.credentials ? SETTINGS.filter((name) => look(settingsPath(name))) : [];
}

export function registryFiles(policy: Policy): string[] {
  return wholeSettings(policy).map(settingsPath);
}

/** Where the user has one of `SETTINGS`. */
export function settingsPath(name: string): string {
  const cargo = name.startsWith(".cargo/") && Deno.env.get("CARGO_HOME");
  return cargo ? join(cargo, name.slice(".cargo/".length)) : join(userHome() ?? "/", name);
}

/**
 * The registries' addresses alone, for a command that gets no credentials. Without them it would
 * ask the public registry for the names of private packages.
 */
export function addressSettings({ installs }: Policy): [name: string, text: string][] {
  if (installs?.credentials) return [];
  return (installs ? PLAIN_SETTINGS : NEEDED_OFFLINE).flatMap((name): [string, string][] => {
    const text = addressesIn(name, textOf(settingsPath(name)) ?? "");
    return text ? [[name, text]] : [];
  });
}

/** A set-up's own variables: those to pass on by name, and those with values of lmctl's. */
export function installVariables(
  { caches, credentials, usesPnpm }: NonNullable<Policy["installs"]>,
): { passed: string[]; set: Record<string, string> } {
  const own = Object.entries(Deno.env.toObject());
  const set = Object.fromEntries([
    ...Object.entries(CACHE_VARIABLES).map(([name, folder]) => [name, join(caches, folder)]),
    // pnpm 10 knows only this name, of which npm 11 warns.
    ...usesPnpm ? [["npm_config_store_dir", join(caches, "pnpm")]] : [],
    ...own.filter(([name]) => !credentials && ADDRESS_VARIABLE.test(name))
      .map(([name, value]) => [name, withoutLogin(value)]),
  ]);
  if (!credentials) return { passed: [], set };
  const named = [".npmrc", ".yarnrc.yml", ...PNPM_SETTINGS]
    .flatMap((name) => [...textOf(settingsPath(name))?.matchAll(/\$\{(\w+)/g) ?? []])
    .map(([, name]) => name);
  const usual = own.map(([name]) => name)
    .filter((name) => ADDRESS_VARIABLE.test(name) || LOGIN_VARIABLE.test(name));
  return { passed: [...usual, ...named], set };
}
