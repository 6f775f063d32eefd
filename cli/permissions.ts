import manifest from "../deno.json" with { type: "json" };

/** The permission set in deno.json as flags, for every way of starting lmctl without that file. */
export function permissionFlags(): string[] {
  return Object.entries(manifest.permissions.default).map(([name, scope]) =>
    Array.isArray(scope) ? `--allow-${name}=${scope.join(",")}` : `--allow-${name}`
  );
}

/** The arguments with which Deno runs lmctl's entry module, whatever folder it is in. */
export function denoArguments(entry: string): string[] {
  // -q silences a line for each listed program that isn't installed.
  return ["run", "-q", "--no-config", "--no-prompt", ...permissionFlags(), entry];
}
