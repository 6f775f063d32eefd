/** Takes out of a trusted text what nobody trusted has read or written. */

const CODE = /\\.|^(?<fence>`{3,}|~{3,})[^]*?^\k<fence>|`[^`\n]+`/;
const HTML_COMMENT = /<!--[^]*?(?:-->|(?![^]))/;
const LINK_DEFINITION = /^ {0,3}\[[^\]\n]+\]: *(?:#|<>).*/;
const CODE_OR_HIDDEN = `(${CODE.source})|${HTML_COMMENT.source}|${LINK_DEFINITION.source}`;
const LEFT_OUT = "> (a quotation of someone else is left out)";

/** Without the comments and the characters that GitHub doesn't show. */
export function visible(markdown: string): string {
  return withoutTags(markdown.replace(new RegExp(CODE_OR_HIDDEN, "gm"), "$1"));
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
