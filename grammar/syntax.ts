/**
 * The grammar. Mistakes have productions of their own (stray text, an unclosed quote), so the
 * parser keeps the pairs around one, and starts afresh at the line's end whatever came before.
 */
import { EmbeddedActionsParser, type IToken, type Lexer } from "npm:chevrotain@13.2.0";
import * as tokens from "./lexer.ts";
import type { Line, Pair, Span } from "./teamfile.ts";

export interface Lines {
  members: PairLine[];
  defaults: PairLine[];
  /** Blank lines too. */
  notes: NoteLine[];
}

/** A line that holds pairs, with all else that is on it. */
export interface PairLine extends Line {
  keyword: "_MEMBER_" | "_DEFAULTS_";
  /** The keyword, with any indentation. */
  prefix: Span;
  /** Each run of text that is not a pair. */
  strays: Span[];
  /** The value whose quote is never closed. */
  unclosed?: Span;
  comment?: Span;
}

export interface NoteLine {
  span: Span;
  /** Whether it is inside a Markdown code fence. */
  fenced: boolean;
}

let shared: LineParser | undefined;

/** Splits a teamfile into member lines, defaults and notes. */
export function parseLines(text: string): Lines {
  shared ??= new LineParser(false);
  return shared.parse(text);
}

export class LineParser extends EmbeddedActionsParser {
  #lexer: Lexer;
  #text = "";
  #lines: Lines = { members: [], defaults: [], notes: [] };

  /** Checking the grammar takes time, so only the tests ask for that. */
  constructor(validate: boolean) {
    super(tokens.TOKENS, { skipValidations: !validate, maxLookahead: 1 });
    this.#lexer = tokens.createLexer(validate);
    this.performSelfAnalysis();
  }

  parse(text: string): Lines {
    const lexed = this.#lexer.tokenize(text);
    this.input = lexed.tokens;
    this.#text = text;
    this.#lines = { members: [], defaults: [], notes: [] };
    this.file();
    const [gap] = [...lexed.errors, ...this.errors];
    if (gap) throw new Error(`The teamfile grammar has a gap: ${gap.message}`);
    return this.#lines;
  }

  private file = this.RULE("file", () => {
    this.MANY(() =>
      this.OR([
        { ALT: () => this.SUBRULE(this.pairLine) },
        { ALT: () => this.SUBRULE(this.note) },
        { ALT: () => this.SUBRULE(this.blank) },
      ])
    );
  });

  private blank = this.RULE("blank", () => {
    const { startOffset: start } = this.CONSUME(tokens.LineEnd);
    this.ACTION(() => this.#lines.notes.push({ span: { start, end: start }, fenced: false }));
  });

  private note = this.RULE("note", () => {
    const note = this.CONSUME(tokens.Note);
    this.OPTION(() => this.CONSUME(tokens.LineEnd));
    this.ACTION(() =>
      this.#lines.notes.push({ span: spanOf(note), fenced: note.tokenType === tokens.FencedNote })
    );
  });

  private pairLine = this.RULE("pairLine", () => {
    const prefix = spanOf(this.CONSUME(tokens.Prefix));
    const keyword = this.#text.endsWith("_DEFAULTS_", prefix.end) ? "_DEFAULTS_" : "_MEMBER_";
    const line: PairLine = { keyword, span: { ...prefix }, prefix, pairs: [], strays: [] };
    this.MANY(() =>
      this.OR([
        { ALT: () => this.SUBRULE(this.pair, { ARGS: [line] }) },
        { ALT: () => line.strays.push(this.SUBRULE(this.strays)) },
      ])
    );
    this.OPTION(() => line.comment = spanOf(this.CONSUME(tokens.Comment)));
    const lineEnd = this.OPTION2(() => this.CONSUME(tokens.LineEnd));
    this.ACTION(() => {
      line.span.end = lineEnd?.startOffset ?? this.#text.length;
      this.#lines[keyword === "_MEMBER_" ? "members" : "defaults"].push(line);
    });
  });

  private pair = this.RULE("pair", (line: PairLine) => {
    const key = this.CONSUME(tokens.Key);
    const last = this.SUBRULE(this.assignment);
    this.ACTION(() => {
      line.pairs.push(pairOf(key, last));
      if (last.tokenType === tokens.Unclosed) line.unclosed = spanOf(last);
    });
  });

  /** Gives its last token. */
  private assignment = this.RULE("assignment", (): IToken =>
    this.OR([
      { ALT: () => this.CONSUME(tokens.LoneEquals) },
      {
        ALT: () => {
          this.CONSUME(tokens.Equals);
          return this.CONSUME(tokens.Value);
        },
      },
    ]));

  private strays = this.RULE("strays", (): Span => {
    const start = this.ACTION(() => this.LA(1).startOffset);
    this.AT_LEAST_ONE(() =>
      this.OR([
        { ALT: () => this.CONSUME(tokens.Stray) },
        { ALT: () => this.SUBRULE(this.assignment) },
      ])
    );
    return this.ACTION(() => ({ start, end: spanOf(this.LA(0)).end }));
  });
}

function pairOf(key: IToken, last: IToken): Pair {
  const { start, end } = spanOf(last);
  const missing = last.tokenType === tokens.LoneEquals;
  const closed = last.tokenType === tokens.Quoted;
  const quoted = closed || last.tokenType === tokens.Unclosed;
  return {
    key: key.image.toLowerCase(),
    value: missing ? "" : last.image.slice(quoted ? 1 : 0, closed ? -1 : undefined),
    quoted,
    span: { start: key.startOffset, end },
    keySpan: spanOf(key),
    valueSpan: { start: missing ? end : start, end },
  };
}

function spanOf(token: IToken): Span {
  return { start: token.startOffset, end: token.startOffset + token.image.length };
}
