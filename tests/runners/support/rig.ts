/** Real programs behind one kind of runner, as the conformance suite sees them. */
export interface Rig extends AsyncDisposable {
  /** What `whereami` prints there. */
  kind: "local" | "ssh" | "image";
  /** The keys of a `[runners.NAME]` table that leads there, but for `slots`. `local` has none. */
  table?: string;
  /** The clients that lmctl needs on its PATH, each as a command line. */
  programs: Record<string, string[]>;
  /** A file of that machine's user, which no command should be able to read. */
  privateFile?: string;
  /** What is there now that wasn't at the start: processes, files, containers, pods. */
  leftovers(): Promise<string[]>;
  /** What the other end says about the work under way, such as a pod's manifest. */
  records(): Promise<string>;
  /** The files there that have a text in them, logs and databases included. */
  filesWith(text: string): Promise<string[]>;
}

/**
 * Scripts that every kind of runner has on its PATH. lmctl keeps only the set-up of an installer
 * that it knows by name, and no registry can be reached, so `npm` stands in for one.
 */
export function standIns(kind: Rig["kind"]) {
  return {
    whereami: `#!/bin/sh\necho ${kind}\n`,
    npm: `#!/bin/sh
mkdir -p node_modules
cat package-lock.json >node_modules/lock
cat /proc/sys/kernel/random/uuid >node_modules/stamp
`,
  };
}

export const lines = (text: string) => text.split("\n").filter(Boolean);
