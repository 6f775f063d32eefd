/**
 * Cuts the bundled program into a few ES modules, so that a command loads little that it doesn't
 * run. The bundler's own splitting would give a chat over a hundred, and each takes time to load.
 */
import { DYNAMIC_IMPORT, type Piece, piecesOf } from "./pieces.ts";

/**
 * Each chunk, with the files that start it when they are imported on demand. Each piece of code goes
 * into the first chunk that can reach it. Every command loads `start`.
 */
const CHUNKS: Record<string, RegExp> = {
  start: /^cli\/(mcp\/server|delegation\/(client|shell))|supervisor\/mod/,
  store: /^cli\/(arguments|other_tools)|operations\/mod/,
  chat: /^cli\/turns\/chat|^providers\/claude\.ts/,
  settings: /^providers\/catalog|settings\/check/,
  calls: /^cli\/delegation\/server|^cli\/conversation\/request_prompt/,
  codex: /^providers\/codex/,
  providers: /^providers\/|acp\/turn/,
  inbox: /^cli\/inbox\/|talk\/inbox\/|platform\/mod/,
  checks: /^team\/(work|turn|programs\/(process|sandbox))\//,
  members: /^cli\/(observe\/(health|tail|status)|mail\/|ask\/|teamfile\/seed)|talk\/mail\/mod/,
  tasks: /^cli\/(task|observe|worktree)\//,
  rest: /./,
};

/**
 * The code of each chunk, by its name. `specifier` says how one chunk imports another, and the program
 * must begin with a function `loadChunk` that imports one on demand.
 */
export function cutIntoChunks(
  program: string,
  specifier: (chunk: string) => string,
): Map<string, string> {
  const pieces = withStarters(piecesOf(program), program);
  const owners = ownersOf(pieces);
  const chunkOf = new Map<Piece | undefined, string>();
  for (const [chunk, pattern] of Object.entries(CHUNKS)) {
    const starts = pieces.filter(({ path, names, runsAtOnce }) =>
      runsAtOnce || (names[0]?.startsWith("start_") && pattern.test(path))
    );
    for (const piece of reachable(starts, owners)) chunkOf.set(piece, chunkOf.get(piece) ?? chunk);
  }
  const homeOf = (name: string): string | undefined => chunkOf.get(owners.get(name));

  const shared = new Set(owners.keys().filter((name) => name.startsWith("start_")));
  const bodies = Object.keys(CHUNKS).map((chunk) => {
    const own = pieces.filter((piece) => chunkOf.get(piece) === chunk);
    const used = new Set(own.flatMap(({ uses }) => [...uses]));
    const foreign = [...used].filter((name) => (homeOf(name) ?? chunk) !== chunk);
    for (const name of foreign) shared.add(name);
    const imports = [...Map.groupBy(foreign, homeOf)]
      .map(([home = "", names]) => `import { ${names} } from "${specifier(home)}";\n`);
    const code = own.map(({ code }) => code).join("").replace(
      /\bloadChunk\("([\w$]+)"\)/g,
      (_, name) => `loadChunk("${homeOf(`start_${name}`)}").then((chunk) => chunk.start_${name}())`,
    );
    return [chunk, imports.join("") + code];
  });
  return new Map(bodies.map(([chunk, code]) => {
    return [chunk, `${code}export { ${[...shared].filter((name) => homeOf(name) === chunk)} };`];
  }));
}

/**
 * Each file that is imported on demand gets a function `start_NAME`. It runs the top level of every file
 * whose variables can be reached from there, so no file may be imported for its effects alone.
 */
function withStarters(pieces: Piece[], program: string): Piece[] {
  const owners = ownersOf(pieces);
  const initsFor = (start: Piece): string[] => {
    const reached = reachable([start], owners);
    return pieces.filter((piece) => reached.has(piece)).flatMap(({ names }) => names)
      .filter((name) => name.startsWith("init_"));
  };
  const calls = (inits: string[]): string => inits.map((init) => `${init}();`).join("");
  const onDemand = new Set(program.matchAll(DYNAMIC_IMPORT).map(([, name]) => name));
  const starters = [...onDemand].map((name): Piece => {
    const target = owners.get(name);
    if (!target) throw new Error(`Cannot cut the bundle: it lacks ${name}. See scripts/chunks.ts`);
    const inits = initsFor(target);
    const code = `function start_${name}() { ${calls(inits)} return ${name}; }\n`;
    return { path: target.path, code, names: [`start_${name}`], uses: new Set([name, ...inits]) };
  });
  const started = pieces.map((piece) => {
    if (!piece.runsAtOnce) return piece;
    const inits = initsFor(piece);
    return { ...piece, code: calls(inits) + piece.code, uses: piece.uses.union(new Set(inits)) };
  });
  return [...started, ...starters];
}

function ownersOf(pieces: Piece[]): Map<string, Piece> {
  return new Map(pieces.flatMap((piece) => piece.names.map((name) => [name, piece])));
}

/** Some pieces, and those that declare the names that they use, and so on. */
function reachable(starts: Piece[], owners: Map<string, Piece>): Set<Piece> {
  const found = new Set(starts);
  for (const { uses } of found) {
    for (const name of uses) {
      const owner = owners.get(name);
      if (owner) found.add(owner);
    }
  }
  return found;
}
