/** The keys of a `_MEMBER_` line, each with its meaning. */
export const KEYS: ReadonlyMap<string, string> = new Map([
  ["alias", "The member's name. Required, and unique in the file."],
  ["provider", "The agent CLI that runs the member. Required."],
  ["model", "The model. Default: the provider's own choice."],
  ["effort", "The reasoning tier, where the provider has one."],
  ["role", "One line of instructions for this member."],
  ["access", "What the member may do: read, edit (the default) or full."],
  ["allow", "Commands that the member may run at edit, as prefixes with commas between."],
  ["budget", "The most that the member may spend in a day, in US dollars."],
  ["worktree", "With yes, the member works in a git worktree of its own."],
  ["sessiondir", "Where the member runs. Default: the teamfile's folder."],
  ["sessionid", "The provider's session. Written by `lmctl seed`."],
  ["teamfile", "Deprecated. Points to another team's Lead, in place of a provider."],
]);

export const ACCESS_LEVELS = ["read", "edit", "full"] as const;
