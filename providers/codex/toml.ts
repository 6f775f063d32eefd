export type Toml = string | number | boolean | readonly string[] | { [key: string]: Toml };

/** A value on one line, as `-c` needs it. TOML libraries write only whole documents. */
export function toml(value: Toml): string {
  // JSON's strings are TOML's, but for DEL and half a surrogate pair.
  if (typeof value === "string") {
    return JSON.stringify(value.toWellFormed()).replaceAll("\x7f", "\\u007f");
  }
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(toml).join(",")}]`;
  return `{${Object.entries(value).map(([key, item]) => `${toml(key)}=${toml(item)}`).join(",")}}`;
}
