/** Real programs behind one kind of runner, as the conformance suite sees them. */
export interface Rig extends AsyncDisposable {
  /** The keys of a `[runners.NAME]` table that leads here, but for `slots`. */
  table: string;
  /** The clients that lmctl needs on its PATH, each as a command line. */
  programs: Record<string, string[]>;
  /** What is there now that wasn't at the start: processes, files, containers, pods. */
  leftovers(): Promise<string[]>;
  /** All that the other end keeps about the work under way, such as a pod's manifest. */
  records(): Promise<string>;
}

export const lines = (text: string) => text.split("\n").filter(Boolean);
