/** The shell commands that a package's scripts, a Makefile or a justfile have for some names. */
import { parseJson } from "../../json.ts";

/** A name may have stars, as npm-run-all and `deno task` allow. Its `pre` and `post` scripts run too. */
export async function packageScripts(manifest: string, names: string[]): Promise<string[]> {
  const { parse } = await import("npm:jsonc-parser@3.3.1");
  const json = parseJson(JSON.stringify(parse(manifest) ?? {}));
  const patterns = names.map((name) => name.split(/\*+/).map(RegExp.escape).join(".*"));
  const wanted = new RegExp(`^(pre|post)?(${patterns.join("|")})$`);
  return [...json.entries("scripts"), ...json.entries("tasks")]
    .filter(([name]) => wanted.test(name))
    .flatMap(([, script]) => [
      script.string() ?? script.string("command") ?? "",
      ...script.list("dependencies").map((task) => `deno task ${task.string()}`),
    ]);
}

/** The recipes of some targets, or else of the first, and of all that those need. */
export function makeRecipes(makefile: string, targets: string[]): string[] {
  const text = expandVariables(makefile.replaceAll("\\\n", " "));
  const rules = [
    ...text.matchAll(/^([^\s#:=][^\n:=]*):(?!=)([^\n;]*);?(.*(?:\n(?:[ \t#].*)?$)*)/gm),
  ]
    .map(([, names, needs, recipe]) => ({ names: wordsOf(names), needs: wordsOf(needs), recipe }));
  const first = rules.find(({ names }) => !names[0].startsWith("."))?.names ?? [];
  const named = targets.filter((target) => rules.some(({ names }) => names.includes(target)));
  const wanted = new Set(named.length > 0 ? named : first);
  const recipes: string[] = [];
  for (const target of wanted) {
    for (const { needs, recipe } of rules.filter(({ names }) => names.includes(target))) {
      needs.forEach((need) => wanted.add(need));
      recipes.push(recipe.replace(/^\s*[@+-]+/gm, "").replaceAll("$$", "$"));
    }
  }
  return recipes;
}

export function includedMakefiles(makefile: string): string[] {
  return [...expandVariables(makefile).matchAll(/^[-s]?include[ \t]+(.*)/gm)]
    .flatMap(([, names]) => wordsOf(names));
}

function expandVariables(makefile: string): string {
  const variables = new Map([["MAKE", "make"], ["SHELL", "sh"], ["CURDIR", "."]]);
  const expand = (text: string): string =>
    text.replace(
      /(?<!\$)\$[({](\w+)[)}]/g,
      (_all, name: string) => variables.get(name) ?? `$${name}`,
    );
  for (const [, name, value] of makefile.matchAll(/^(\w+)[ \t]*[:?]*=[ \t]*(.*)/gm)) {
    variables.set(name, expand(value).slice(0, 1000));
  }
  return expand(makefile);
}

function wordsOf(text: string): string[] {
  return text.trim().split(/\s+/);
}
