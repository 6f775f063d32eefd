import { styled, type Text } from "./text.ts";

/** A patch in git's colours. */
export function colouredPatch(patch: string): Text {
  return patch.split(/(?<=\n)/).map(coloured);
}

function coloured(line: string): Text {
  if (/^(diff|index|---|\+\+\+) /.test(line)) return styled("bold", line);
  if (line.startsWith("@@")) return styled("cyan", line);
  return line.startsWith("+")
    ? styled("green", line)
    : line.startsWith("-")
    ? styled("red", line)
    : line;
}
