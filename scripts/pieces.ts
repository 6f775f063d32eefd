/**
 * Takes the bundler's CommonJS apart. There each source file's code follows a comment with its path,
 * every top-level name is unique, and a function `init_NAME` runs the file's top level, once.
 */
import { type AnyNode, parse, type Program } from "npm:acorn@8.19.2";
import { simple } from "npm:acorn-walk@8.3.5";

/** A top-level function, or all the rest of a source file. */
export interface Piece {
  /** It is empty for what comes before any source file. */
  path: string;
  code: string;
  /** The top-level names that it declares. */
  names: string[];
  /** Every name that it reads or sets. */
  uses: Set<string>;
  /** Whether it runs as the program starts, as does a file that only the main one leads to. */
  runsAtOnce?: boolean;
}

type Statement = Program["body"][number];

/** How the bundler writes `import()` of a file that it has, with the name of that file's exports. */
export const DYNAMIC_IMPORT =
  /Promise\.resolve\(\)\.then\(\(\) => \(init_[\w$]+\(\), ([\w$]+)\)\)/g;

const HEADING = /^(?=\/\/ \S+\.(?:tsx?|m?js|json)$)/m;
const INIT = /^var (init_[\w$]+) = __esm\(/m;
const INIT_CALL = /^ *(init_[\w$]+)\(\);\n/gm;
const EMPTY_INIT = /^var init_[\w$]+ = __esm\(\{\s*_\(\) \{\s*\}\s*\}\);$/m;

/**
 * The pieces, with each file after those that it imports. They call no `init_`: the bundler would start
 * all that a `mod.ts` exports, however little of it is used. An import on demand becomes
 * `loadChunk("NAME")`, with the name of the exports.
 */
export function piecesOf(program: string): Piece[] {
  return filesOf(program).flatMap(([path, whole]) => {
    const code = whole.replace(INIT_CALL, "").replace(EMPTY_INIT, "")
      .replace(DYNAMIC_IMPORT, 'loadChunk("$1")');
    const { body } = parse(code, { ecmaVersion: "latest", sourceType: "module" });
    const piece = (statements: Statement[]): Piece => ({
      path,
      code: statements.map(({ start, end }) => `${code.slice(start, end)}\n`).join(""),
      names: statements.flatMap(declaredBy),
      // The bundler didn't see the loader, whose local names may be those of the program.
      uses: path === "" ? new Set() : usedBy(statements),
    });
    // One module can't set another's variable, so a function that sets one stays with it.
    const variables = new Set(body.flatMap(declaredBy));
    const rest = body.filter((statement) =>
      statement.type !== "FunctionDeclaration" || !setBy(statement).isDisjointFrom(variables)
    );
    return [
      ...body.filter((statement) => !rest.includes(statement)).map((it) => piece([it])),
      { ...piece(rest), runsAtOnce: !INIT.test(whole) },
    ];
  });
}

/** Each file's path and code, after those that it imports. */
function filesOf(program: string): [string, string][] {
  // A file can come in several stretches, and takes the place of its last.
  const files = new Map<string, string>();
  for (const stretch of program.split(HEADING)) {
    const path = stretch.match(/^\/\/ (.*)/)?.[1] ?? "";
    const earlier = files.get(path) ?? "";
    files.delete(path);
    files.set(path, earlier + stretch);
  }
  // The bundler's own order also follows imports on demand, which may lead in a circle.
  const listed = [...files];
  const byInit = new Map(listed.map((file) => [file[1].match(INIT)?.[1], file]));
  const [seen, sorted] = [new Set<[string, string]>(), [] as [string, string][]];
  const visit = (file?: [string, string]): void => {
    if (!file || seen.has(file)) return;
    seen.add(file);
    for (const [, init] of file[1].matchAll(INIT_CALL)) visit(byInit.get(init));
    sorted.push(file);
  };
  listed.forEach(visit);
  return sorted;
}

function declaredBy(statement: Statement): string[] {
  if (statement.type === "FunctionDeclaration") return [statement.id.name];
  if (statement.type !== "VariableDeclaration") return [];
  return statement.declarations.flatMap(({ id }) => id.type === "Identifier" ? id.name : []);
}

function usedBy(statements: Statement[]): Set<string> {
  const uses = new Set(statements.flatMap((statement) => [...setBy(statement)]));
  for (const statement of statements) {
    simple(statement, { Identifier: ({ name }) => uses.add(name) });
  }
  return uses;
}

/** Its own name isn't among them, though its parameters and local variables are. */
function setBy(statement: Statement): Set<string> {
  const names = new Set<string>();
  const note = (node: AnyNode): unknown => node.type === "Identifier" && names.add(node.name);
  simple(statement, { Pattern: note, UpdateExpression: ({ argument }) => note(argument) });
  return names.difference(new Set(declaredBy(statement)));
}
