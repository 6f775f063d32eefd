/** The tokens of a teamfile. Every character belongs to one, and none reaches past its line. */
import { createToken, type ITokenConfig, Lexer, type TokenType } from "npm:chevrotain@13.2.0";

// Text pasted from chats and web pages brings zero-width spaces and direction marks with it.
const INVISIBLE = String.raw`\u200B\u200E\u200F\u202A-\u202C\u2060\u2066-\u2069`;
const SPACE = String.raw`(?:[^\S\r\n]|[${INVISIBLE}])`;
const BLANK = String.raw`\s${INVISIBLE}`;
const PREFIX = "_(?:MEMBER|DEFAULTS)_";
const REST = String.raw`[^\r\n]*`;
const NEXT_KEY = String.raw`[A-Za-z][\w-]*${SPACE}*=`;
const VALUE_END = `(?=[${BLANK}#]|$|${NEXT_KEY})`;

export const LineEnd = token("LineEnd", String.raw`\r\n?|\n`);
/** A BOM may come anywhere, since files that were joined have one at each seam. */
const Bom = token("Bom", String.raw`[\uFEFF${INVISIBLE}]+`, { group: Lexer.SKIPPED });
export const Prefix = token("Prefix", PREFIX, { push_mode: "pairs" });
const IndentedPrefix = token("IndentedPrefix", `${SPACE}+${PREFIX}`, {
  push_mode: "pairs",
  categories: Prefix,
});
export const Note = token("Note", String.raw`[^\r\n]+`);
export const FencedNote = token("FencedNote", String.raw`[^\r\n]+`, { categories: Note });
const FenceStart = createToken({
  name: "FenceStart",
  pattern: matchFenceStart,
  line_breaks: false,
  push_mode: "fence",
  categories: Note,
});
const FenceEnd = createToken({
  name: "FenceEnd",
  pattern: matchFenceEnd,
  line_breaks: false,
  pop_mode: true,
  categories: Note,
});

const Space = token("Space", `${SPACE}+`, { group: Lexer.SKIPPED });
const PairsEnd = token("PairsEnd", String.raw`\r\n?|\n`, { pop_mode: true, categories: LineEnd });
export const Comment = token("Comment", `#${REST}`);
export const Key = token("Key", String.raw`[\p{L}\p{N}_][\p{L}\p{N}_.-]*(?=${SPACE}*=)`);
/** An `=` with no value: what follows is the line's end, a comment or the next pair. */
export const LoneEquals = token(
  "LoneEquals",
  String.raw`=(?=${SPACE}*(?:[\r\n]|$)|${SPACE}+(?:#|${NEXT_KEY})|#(?:\s|$))`,
);
export const Equals = token("Equals", "=", { push_mode: "value" });
/** Whatever is not part of a pair. Punctuation stands alone, so that a pair after it is read. */
export const Stray = token("Stray", `[,;:]|[^${BLANK}]+`);

export const Value = createToken({ name: "Value", pattern: Lexer.NA });
const asValue = { pop_mode: true, categories: Value };
export const Quoted = token(
  "Quoted",
  [
    // A quote of the opening kind comes first, so that the other kinds can be used inside.
    String.raw`"[^"\r\n]*"${VALUE_END}`,
    String.raw`[“”„][^“”„\r\n]*[“”]${VALUE_END}`,
    String.raw`'[^'\r\n]*'${VALUE_END}`,
    // Autocorrect often curls only one of the two.
    String.raw`["“”„][^"“”\r\n]*["“”]`,
    // A single quote inside a word is an apostrophe.
    String.raw`['‘’](?:[^'‘’\r\n]|(?<=\p{L})['’](?=\p{L})(?!${NEXT_KEY}))*['‘’]`,
  ].join("|"),
  asValue,
);
export const Unclosed = token("Unclosed", `["“”„'‘’]${REST}`, asValue);
const Bare = token("Bare", String.raw`(?:\{\{[^{}=\r\n]*\}\}|[^${BLANK}])+`, asValue);

const modes = {
  notes: [LineEnd, Bom, Prefix, IndentedPrefix, FenceStart, Note],
  fence: [LineEnd, Bom, Prefix, FenceEnd, FencedNote],
  pairs: [Space, PairsEnd, Comment, Key, LoneEquals, Equals, Stray],
  value: [Space, Quoted, Unclosed, Bare],
};

export const TOKENS: TokenType[] = [...new Set([...Object.values(modes).flat(), Value])];

/** Makes the lexer. Checking its definition takes time, so only the tests ask for that. */
export function createLexer(validate: boolean): Lexer {
  return new Lexer({ modes, defaultMode: "notes" }, {
    positionTracking: "onlyOffset",
    safeMode: true,
    skipValidations: !validate,
  });
}

/** Chevrotain drops the `u` flag from a plain pattern, so each one is given as a function. */
function token(name: string, source: string, config: Partial<ITokenConfig> = {}): TokenType {
  const regex = new RegExp(source, source.includes("\\p{") ? "uy" : "y");
  const pattern = (text: string, offset: number) => {
    regex.lastIndex = offset;
    return regex.exec(text);
  };
  return createToken({ name, pattern, line_breaks: name.endsWith("End"), ...config });
}

const FENCE = new RegExp(`${SPACE}*(\`{3,}|~{3,})(${REST})`, "y");
/** The run of marks that opened the fence that the lexer is in. */
let openFence = "";

function matchFenceStart(text: string, offset: number): RegExpExecArray | null {
  FENCE.lastIndex = offset;
  const match = FENCE.exec(text);
  // With more backticks on the line, it is inline code.
  if (!match || match[1].startsWith("`") && match[2].includes("`")) return null;
  openFence = match[1];
  return match;
}

/** As in Markdown, a fence ends at a run of its own mark that is at least as long. */
function matchFenceEnd(text: string, offset: number): RegExpExecArray | null {
  FENCE.lastIndex = offset;
  const match = FENCE.exec(text);
  return match?.[1].startsWith(openFence) && !match[2].trim() ? match : null;
}
