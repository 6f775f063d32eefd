/** The check of `model=` against what the member's provider offers. */
import { didYouMean, pairFor, quote, spanFor } from "./diagnostic.ts";
import type { Catalog, Facts, ModelFacts } from "./facts.ts";
import type { Diagnostic, Member } from "./teamfile.ts";
import { PLACEHOLDER } from "./values.ts";

/** Whether only the catalog can tell if a member's model is right. */
export function needsCatalog(
  { model }: Pick<Member, "model">,
  models: ModelFacts | undefined,
): boolean {
  return !!model && !!models && !PLACEHOLDER.test(model) && !isNamed(model, models);
}

/** Every model that a provider is known to offer. */
export function knownModels(models: ModelFacts, catalog: Catalog): string[] {
  return [...new Set([...models.names, ...models.vendors.flatMap((id) => catalog.modelsOf(id))])];
}

export function lintModel(member: Member, facts: Facts): Diagnostic | undefined {
  const { model, provider } = member;
  const { catalog } = facts;
  const models = facts.providers.get(provider)?.models;
  if (!model || !models || !catalog || !needsCatalog(member, models)) return undefined;
  if (offers(models, model, catalog)) return undefined;

  const span = spanFor(member, "model");
  const offering = [...facts.providers]
    .filter(([, other]) => other.models && offers(other.models, model, catalog))
    .map(([name]) => name);
  if (offering.length === 0) {
    if (models.anyVendor && catalog.isKnownModel(model)) return undefined;
    const known = knownModels(models, catalog);
    return {
      severity: "warning",
      code: "unknown-model",
      message: `model ${quote(model)} is unknown to the catalog for provider "${provider}", ` +
        `which knows ${known.length} ${known.length === 1 ? "model" : "models"}`,
      span,
      // No fix: a new model's name is often one character away from an old one's.
      label: didYouMean(model, known, span).label,
      help: "it may be newer than the catalog, and is passed on as it is",
    };
  }

  const excuse = member.account ? "runs on an account, which may be a gateway" : excuseFor(models);
  const ways = !pairFor(member, "model") && pairFor(member, "provider")
    ? `the model comes from _DEFAULTS_, so give this member its own, or model="" for none`
    : `change provider= to one of those, or choose a model that ${provider} offers`;
  return {
    severity: excuse ? "warning" : "error",
    code: "model-not-offered",
    message: `model ${quote(model)} is not offered by provider "${provider}"; ` +
      `it is offered by ${offering.join(", ")}`,
    span,
    help: excuse ? `it may work, since ${provider} ${excuse}; otherwise ${ways}` : ways,
  };
}

function offers(models: ModelFacts, model: string, catalog: Catalog): boolean {
  if (isNamed(model, models)) return true;
  if (model.includes("/") && models.anyVendor) return catalog.isKnownModel(model);
  return models.vendors.some((vendor) => catalog.vendorHas(vendor, model));
}

/** A suffix in brackets, as in `sonnet[1m]`, picks a variant of the same model. */
function isNamed(model: string, models: ModelFacts): boolean {
  const spellings = [model, model.replace(/\[\w+\]$/, "")].map((each) => each.toLowerCase());
  return models.names.some((name) => spellings.includes(name.toLowerCase()));
}

function excuseFor(models: ModelFacts): string | undefined {
  if (models.customEndpoint) return "is pointed at a custom endpoint";
  return models.anyVendor ? "can be set up for any vendor's models" : undefined;
}
