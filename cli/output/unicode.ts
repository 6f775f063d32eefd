/** Measures any text. This is slow to load, so a build loads it at first use (scripts/build.ts). */
export { default as stringWidth } from "npm:string-width@9.0.0";

const segmenter = new Intl.Segmenter();

/** The characters as a reader sees them: an emoji of several code points is one. */
export function graphemes(text: string): string[] {
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}
