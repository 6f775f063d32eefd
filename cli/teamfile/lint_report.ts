import { frameOf } from "../../grammar/frame.ts";
import { locator, type Position } from "../../grammar/position.ts";
import type { Diagnostic } from "../../grammar/teamfile.ts";
import type { Linted } from "../../team/members/teamfile/mod.ts";
import { count } from "../../team/words.ts";
import { widthOf } from "../output/layout.ts";
import { labelled, styled, type Text } from "../output/text.ts";

/** Enough for two problems on each line of the largest team. */
const MOST_SHOWN = 1000;
const COLUMNS = 80;

/** A teamfile's diagnostics, each with the line that it is about. `name` is the file's, as shown. */
export function lintReport(name: string, { text, diagnostics }: Linted): Text[] {
  const locate = locator(text);
  // Past the limit errors come first, so that a flood of warnings can't hide one.
  const ranked = diagnostics.length > MOST_SHOWN
    ? diagnostics.toSorted((a, b) => a.severity.localeCompare(b.severity))
    : diagnostics;
  const lines = ranked.slice(0, MOST_SHOWN).flatMap((diagnostic) =>
    explain(diagnostic, { name, text, ...locate(diagnostic.span.start) })
  );
  const hidden = diagnostics.length - MOST_SHOWN;
  if (hidden > 0) lines.push(labelled("notice", `and ${count(hidden, "more problem")}`));
  return lines;
}

function explain(diagnostic: Diagnostic, at: Position & { name: string; text: string }): Text[] {
  const { severity, message, span, label, help } = diagnostic;
  const margin = " ".repeat(String(at.line).length);
  const gutter = (mark: string): Text => styled("blue", margin, mark);
  const heading = labelled(severity, styled("bold", message));
  const advice = help ? [[gutter(" = "), "help: ", help]] : [];
  // An empty span stands for the file as a whole.
  if (span.end === 0) return [heading, [gutter("--> "), at.name], ...advice];

  const { before, inside, after } = frameOf(at.text, span, at.lineStart);
  const indent = " ".repeat(widthOf(before));
  const carets = "^".repeat(Math.max(1, widthOf(inside)));
  const beside = [carets, label ?? []].flat().join(" ");
  const fits = !label || widthOf(`${margin} | ${indent}${beside}`) <= COLUMNS;
  const colour = severity === "error" ? "red" : "yellow";
  return [
    heading,
    [gutter("--> "), `${at.name}:${at.line}:${at.column}`],
    gutter(" |"),
    [styled("blue", `${at.line} | `), before, inside, after],
    [gutter(" | "), indent, styled(colour, fits ? beside : carets)],
    ...fits ? [] : [[gutter(" = "), styled(colour, label)]],
    ...advice,
  ];
}
