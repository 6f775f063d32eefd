/** What to fetch from npm. */
export interface Package {
  /** Names the cache folder. For a CLI it is also the `provider=` value and the command. */
  name: string;
  package: string;
  version: string;
  /** More packages to install beside it, by exact version. */
  pins?: Record<string, string>;
  /** Dependencies whose install scripts must run. The package's own always do. */
  scripts?: string[];
  npmFlags?: string[];
}

/** How to install a provider's CLI and point it at the scripted model. */
export interface Recipe extends Package {
  /** The `model=` value to run with. */
  model: string;
  /** Variables, given the scripted model's origin (`http://127.0.0.1:PORT`). Keys are dummies. */
  env(origin: string): Record<string, string>;
  /** Files to write, by their path from `HOME`. */
  files?(origin: string): Record<string, string>;
}
