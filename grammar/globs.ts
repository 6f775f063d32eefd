/** Lists of globs, as `protect=` and `copy=` take them. */

const MAX_GLOBS = 256;
const MAX_LIST_LENGTH = 4096;
const MAX_BRACES = 32;
const BRACES = /\{([^{}]*)\}/;

/** The globs in a list with commas, with `{a,b}` written out. An invalid list gives none. */
export function readGlobs(list: string): string[] {
  return globProblem(list) ? [] : expand(list) ?? [];
}

/** What to write instead, if a list holds a glob that could never match what its author meant. */
export function globProblem(list: string): string | undefined {
  const globs = expand(list);
  if (!globs) {
    return `give at most ${MAX_GLOBS} globs, ${MAX_BRACES} braces and ${MAX_LIST_LENGTH} characters`;
  }
  if (globs.length === 0) return "name at least one path, as in tests/**";
  const causes: [RegExp, string][] = [
    [
      /[;，、]|^["'“‘]|^\[["']|\*[^\s*]* +\S*[*/]/,
      'put commas between globs, as in "tests/**,*.lock"',
    ],
    [/^(?:\/|~\/|[a-z]:[\\/])|(?:^|\/)\.\.(?:\/|$)/i, "give paths inside the member's folder"],
    [/\\(?![[\]?])/, "put / between folders"],
    [/^!/, "a glob can't begin with !; list only the paths that you mean"],
    [/[{}]|(?<!\\)\[[^[\]]*$/, "a bracket or brace has no partner"],
    [/\p{Cc}/u, "a glob can't hold a control character"],
  ];
  return causes.find(([sign]) => globs.some((glob) => sign.test(glob)))?.[1];
}

/** Git's own patterns have no braces, so they are written out here. Gives up past the limits. */
function expand(list: string): string[] | undefined {
  if (list.length > MAX_LIST_LENGTH || list.split("{").length > MAX_BRACES + 1) return undefined;
  let globs = splitAtOuterCommas(list);
  while (globs.length <= MAX_GLOBS && globs.some((glob) => BRACES.test(glob))) {
    globs = globs.flatMap((glob) =>
      glob.match(BRACES)?.[1].split(",").map((part) => glob.replace(BRACES, () => part.trim())) ??
        glob
    );
  }
  if (globs.length > MAX_GLOBS) return undefined;
  return [...new Set(globs.map((glob) => glob.trim().replace(/^(?:\.\/)+(?=.)/, "")))]
    .filter(Boolean);
}

function splitAtOuterCommas(list: string): string[] {
  const parts = [""];
  let depth = 0;
  for (const character of list) {
    if (character === "{") depth++;
    if (character === "}") depth--;
    if (character === "," && depth <= 0) parts.push("");
    else parts[parts.length - 1] += character;
  }
  return parts;
}
