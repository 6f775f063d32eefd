/** Cuts a package manager's settings down to the registries' addresses, with no login in them. */

const SECTION = /^\[[^=]*\]\s*$/;
const ADDRESS_KEY =
  /^\s*"?(?:(?:@[\w.-]+:)?registry|registries|(?:extra[-_]|no[-_])?index(?:[-_]url)?|find[-_]links|url|default|replace-with|trusted[-_]host|cafile|cert|GO(?:PROXY|PRIVATE|SUMDB|NOSUMDB))"?[\s=:]/;
/** It can stand inside an address's setting, in a table or by a slip of the hand. */
const LOGIN_KEY = /(?:token|password|_auth)["']?\s*[=:]/i;
const COMMENT = /(?<=^|[\s,[])#.*|^\s*;.*/gm;

/** What one setting is, in each kind of file. */
const LINE = /^.+/gm;
const LINE_AND_THOSE_INDENTED = /^[ \t]*\[.*|^([ \t]*)\S.*(?:\n\1[ \t]+\S.*)*/gm;
const LIST_OR_LINE = /^[^=\n]*=\s*\[(?:"[^"\n]*"|'[^'\n]*'|[^\]"'])*\]|^.+/gm;

/** The text of a file of settings with all else taken out, or undefined if it has no address. */
export function addressesIn(name: string, text: string): string | undefined {
  const lines = text.replace(COMMENT, "").split("\n").map((line) => line.trimEnd());
  const settings = lines.filter(Boolean).join("\n").match(settingIn(name)) ?? [];
  const kept = settings.filter((setting) => ADDRESS_KEY.test(setting) || SECTION.test(setting))
    .map(withoutLogin).filter((setting) => !LOGIN_KEY.test(setting));
  return kept.some((setting) => ADDRESS_KEY.test(setting)) ? `${kept.join("\n")}\n` : undefined;
}

function settingIn(name: string): RegExp {
  if (/\.(conf|yaml)$/.test(name)) return LINE_AND_THOSE_INDENTED;
  return /\.toml$|^\.cargo\//.test(name) ? LIST_OR_LINE : LINE;
}

/** Some registries take a token as a part of the path. A name has no digit amid mixed-case letters. */
export function withoutLogin(text: string): string {
  const isToken = (part: string): boolean =>
    /[a-z]/.test(part) && /[A-Z]/.test(part) && /\d[a-z]/i.test(part);
  return text.replace(/:\/\/[^/\s]*@/g, "://").replace(/\?[^\s"',]*/g, "")
    .replace(/(?<=[^/]\/)[\w-]{16,}(?=[/\s"',#]|$)/g, (part) => isToken(part) ? "withheld" : part);
}
