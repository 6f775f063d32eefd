/** Takes out of a trusted text what nobody trusted has read or written. */

const CODE = /\\.|^(?<fence>`{3,}|~{3,})[^]*?^\k<fence>|`[^`\n]+`/;
const HTML_COMMENT = /<!--[^]*?(?:-->|(?![^]))/;
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]+\]: *(?:#|<>).*/;
const ALT_TEXT = /(?<=!\[)(?:\\.|[^[\]\\]|\[[^[\]]*\])+(?=\][([])/;
const LINK_TITLE = /\s(?<=\]\(\S+\s)\s*(?:"[^"]*"|'[^']*'|\([^()]*\))(?=\s*\))/;
const ATTRIBUTE = /\s(?=alt|title)(?<=<(?:img|a)\b[^<>]*)\w+=(?:"[^"]*"|'[^']*')/;
const HIDDEN = [HTML_COMMENT, LINK_DEFINITION, ALT_TEXT, LINK_TITLE, ATTRIBUTE];
const CODE_OR_HIDDEN = [...HIDDEN.map(({ source }) => source), `(${CODE.source})`].join("|");
const LEFT_OUT = "> (a quotation of someone else is left out)";

/** Without what GitHub doesn't show: comments, images' alt texts, links' titles, and some characters. */
export function visible(markdown: string): string {
  return withoutTags(markdown.replace(new RegExp(CODE_OR_HIDDEN, "gim"), "$1"));
}

/** Unicode's tag characters spell out text that a model reads and no screen shows. */
export function withoutTags(text: string): string {
  return text.replace(/[\u{E0000}-\u{E007F}]/gu, "");
}

/** A writer's comment without what it quotes of `others`, all of which "Quote reply" copies. */
export function ownWords(markdown: string, others: readonly string[]): string {
  return visible(markdown).replace(/(?:^ {0,3}>.*(?:\r?\n(?= {0,3}>))?)+/gm, (quotation) => {
    const lines = quotation.split("\n").map(lettersOf).filter(Boolean);
    const isTheirs = others.map((text) => lettersOf(visible(text)))
      .some((text) => lines.some((line) => text.includes(line)));
    return isTheirs ? LEFT_OUT : quotation;
  });
}

function lettersOf(text: string): string {
  return text.replace(/[^\p{L}\p{N}]/gu, "");
}
