/** What a parsed teamfile is made of. Importing this doesn't load the parser. */

export const MAX_TEAMFILE_BYTES = 1024 * 1024;
export const MAX_MEMBERS = 500;

/** A stretch of a teamfile's text, in UTF-16 offsets. The end is exclusive. */
export interface Span {
  start: number;
  end: number;
}

/** A teamfile as it was read. Parsing never fails: what is wrong is in `diagnostics`. */
export interface Teamfile {
  text: string;
  /** They are in the file's order, those with errors included. The first is the Lead. */
  members: Member[];
  /** The `_DEFAULTS_` lines. Only the first applies, and another is an error. */
  defaults: Line[];
  /** The free text, with `\n` line ends. */
  notes: string;
  /** Every problem that can be seen without knowing the providers, in the file's order. */
  diagnostics: Diagnostic[];
}

/** A `_MEMBER_` or `_DEFAULTS_` line, as it is written. */
export interface Line {
  /** The line, without its line end. */
  span: Span;
  pairs: Pair[];
}

/** One `_MEMBER_` line, with the defaults applied. An empty value opts out of a default. */
export interface Member extends Line {
  /** It is empty if the line has none. */
  alias: string;
  /** It is in lower case, and empty if the line has none or is a `teamfile=` pointer. */
  provider: string;
  model?: string;
  effort?: string;
  /** Where its session is kept: on its line, which is the default, or in the store. */
  session?: "file" | "local";
  /** Absent until the member is seeded. */
  sessionId?: string;
  /** It is as it was typed, so it may be relative, or begin with `~`. */
  sessionDir?: string;
  role?: string;
  /** The path of the team whose Lead this alias stands for, as typed. */
  teamfile?: string;
  /** It is set only when the line gives a valid one. */
  access?: "read" | "edit" | "full";
  /** Command prefixes. */
  allow: string[];
  /** Prefixes of the commands that run outside the sandbox. */
  unconfined: string[];
  /** What its confined commands get besides, as typed. */
  expose: string[];
  /** US dollars a day. */
  budget?: number;
  worktree: boolean;
  /** The shell command that the member's work must pass. */
  check?: string;
  checkTimeoutMs?: number;
  /** Who must approve the work, as typed: another member's alias, or `FILE:ALIAS`. */
  reviewer?: string;
  /** Globs of the paths that the work may not change. */
  protect: string[];
  /** The most tries in all. */
  rounds?: number;
  /** The shell command that prepares each new worktree. */
  setup?: string;
  /** Globs of the ignored files that each new worktree gets. */
  copy: string[];
  /** The account in the user's settings whose environment its provider runs with. */
  account?: string;
  /** The MCP servers whose tools it has, each as `NAME` or `NAME:TOOL`. */
  mcp: string[];
  /** The path of its standing instructions, as typed. */
  instructions?: string;
  /** Who stands in at a usage limit, in order. */
  fallback: StandIn[];
  /** The pairs of the `_DEFAULTS_` line that apply to it. `pairs` has only its own. */
  inherited: Pair[];
}

/** One entry of `fallback=`. What it doesn't name is the provider's default, not the member's. */
export interface StandIn {
  provider: string;
  model?: string;
  account?: string;
}

/** One `key=value`. */
export interface Pair {
  /** The key is in lower case. */
  key: string;
  /** The value has no quotes around it. */
  value: string;
  quoted: boolean;
  span: Span;
  keySpan: Span;
  /** The span includes the quotes. A missing value has the empty span after the `=`. */
  valueSpan: Span;
}

/** One problem, on one line. */
export interface Diagnostic {
  severity: "error" | "warning";
  /** The kind of problem, for programs. */
  code: string;
  message: string;
  span: Span;
  /** A few words to show under the span. */
  label?: string;
  /** What to do about it. */
  help?: string;
  /** Present only when the problem has exactly one answer. */
  fix?: Edit;
  /** Whom an error stops, if `span` doesn't show it: all members, or the one on this line. */
  stops?: "everyone" | Span;
}

/** Text to put in place of a span. */
export interface Edit {
  span: Span;
  text: string;
}

/** The form by which aliases compare: the same for any letter case or Unicode spelling. */
export function aliasKey(alias: string): string {
  // The trip through upper case folds what lower case alone keeps apart, such as ß and ss.
  return alias.normalize("NFKC").toLowerCase().toUpperCase().toLowerCase().normalize("NFKC").trim();
}
