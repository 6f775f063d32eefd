import { loadProvider, providerNames } from "../../programs/process/mod.ts";

/** What `provider/model` or `provider/model-effort` asks for. */
export interface ModelChoice {
  provider: string;
  model?: string;
  effort?: string;
}

/** Reads a model as lmctl or lionagi writes it. Lint reports a provider or model that is unknown. */
export async function readModelChoice(text: string): Promise<ModelChoice> {
  const [first, ...rest] = text.split("/");
  const provider = providerNamed(first.trim().toLowerCase());
  const model = rest.join("/") || undefined;
  const [, base, effort] = model?.match(/^(.+)-([a-z]+)$/) ?? [];
  if (!model || !effort || !providerNames().includes(provider)) return { provider, model };
  const { efforts = "any", models } = (await loadProvider(provider)).provider;
  // Some names only look as if they ended in an effort: `qwen3-max`, `gpt-5.1-codex-max`.
  const isName = models?.anyVendor || models?.names?.includes(model) ||
    model.endsWith(`-${provider}-max`);
  const isEffort = efforts !== "any" && efforts.includes(effort) && !isName;
  return isEffort ? { provider, model: base, effort } : { provider, model };
}

/** lionagi adds `-code` or `-cli` to some providers' names. */
function providerNamed(name: string): string {
  const known = providerNames();
  const short = name.replace(/[-_](code|cli)$/, "");
  return !known.includes(name) && known.includes(short) ? short : name;
}
