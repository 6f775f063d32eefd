/** Output as data. Colour codes come only from here, so no user's or agent's text can bring its own. */

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "cyan";

/** Plain text, styled text, or a run of either. */
export type Text = string | { style: Style; text: Text } | readonly Text[];

const CODES: Record<Style, [on: number, off: number]> = {
  bold: [1, 22],
  dim: [2, 22],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  blue: [34, 39],
  cyan: [36, 39],
};

// Control characters but for tabs and line ends, and the marks that reorder what a terminal shows.
// deno-lint-ignore no-control-regex
const UNSAFE = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)/g;

export function styled(style: Style, ...text: Text[]): Text {
  return { style, text };
}

export function isStyle(name: string): name is Style {
  return Object.hasOwn(CODES, name);
}

/** `error: …`, `warning: …`, `hint: …` or `notice: …`. */
export function labelled(label: "error" | "warning" | "hint" | "notice", ...text: Text[]): Text {
  const colour =
    ({ error: "red", warning: "yellow", hint: "cyan", notice: "blue" } as const)[label];
  return [styled("bold", styled(colour, `${label}:`)), " ", text];
}

/** The characters to write. An unsafe one becomes `\u001b`, which JSON reads back as it was. */
export function render(text: Text, colour = false): string {
  if (typeof text === "string") {
    // A final CR is what is left of a CRLF when a text is cut at its line feed.
    return text.replace(/\r$/, "").replace(
      UNSAFE,
      (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
  }
  if (!("style" in text)) return text.map((part) => render(part, colour)).join("");
  const [on, off] = CODES[text.style];
  const inner = render(text.text, colour);
  return colour ? `\x1b[${on}m${inner}\x1b[${off}m` : inner;
}

/** The text without its styles, and with nothing escaped. */
export function plain(text: Text): string {
  if (typeof text === "string") return text;
  return "style" in text ? plain(text.text) : text.map(plain).join("");
}
