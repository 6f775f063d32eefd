/** What must hold of members, their processes and their teamfiles. Each check yields its faults. */
import { ACTIONS } from "./actions.ts";
import { NO_ROOM } from "./disk.ts";
import { processesLeft } from "./processes.ts";
import { MEMBERS, NOTES, TEAMFILES, type World } from "./world.ts";

export function* oneTurnAtOnce(world: World) {
  for (const { pid, words: [held, other] } of world.logged("overlap")) {
    yield `the stand-in saw two turns at once on ${held}: pids ${other} and ${pid}`;
  }
  // This covers mock too. A turn whose lmctl died is ended by the next one, so it has no true end.
  const pairs = world.query(
    `SELECT a.id AS a, b.id AS b FROM turns AS a JOIN turns AS b
     ON b.id > a.id AND b.started_at < a.ended_at
       AND (b.member_id = a.member_id OR b.session_id = a.session_id)
     WHERE a.state = 'ok' OR a.error_message NOT LIKE '%died before the turn ended%'`,
  );
  for (const { a, b } of pairs) yield `the store has two turns at once: ${a} and ${b}`;
}

export async function* nobodyStuck(world: World) {
  for (const file of TEAMFILES) {
    for (const { alias, state, lastError } of (await world.json(["health", file])).members) {
      // Queued mail that met a usage limit waits for the next relay, which `lanesDrain` starts.
      if (state === "waiting" && lastError?.errorKind === "upstream_throttled") continue;
      if (!["idle", "failed", "unseeded"].includes(state)) yield `${alias} is still ${state}`;
    }
  }
  // A dead lmctl's turn is ended by `stop` or by the next turn, so some members get only the turn.
  for (const address of MEMBERS.filter((_, i) => i % 2 === 0)) {
    await world.ok(["stop", address]);
    // A pid can come round again, and then it belongs to the member that had it last.
    const aliases = new Map(world.logged("start").map(({ pid, words }) => [pid, words[1]]));
    const pids = [...aliases.keys()].filter((pid) => address.endsWith(`:${aliases.get(pid)}`));
    for (const { command } of await world.processes(pids)) {
      if (command.includes("/bin/claude")) yield `stop left ${address}'s provider: ${command}`;
    }
  }
  for (const file of TEAMFILES) await world.ok(["seed", file]);
  for (const address of [...MEMBERS, ...world.hired]) {
    const end = await world.json(["chat", address, "%say last\n!say last"]);
    if (!end.replyText?.endsWith("last")) yield `${address} can't chat: ${JSON.stringify(end)}`;
  }
}

export async function* noProcessLeft(world: World) {
  // A detached lmctl may be on its way out. An orphaned stand-in never ends by itself.
  for (const { command } of await processesLeft(world)) yield `still running: ${command}`;
}

export async function* teamfilesWhole(world: World) {
  for (const file of TEAMFILES) {
    const { code, stdout, stderr } = await world.run(["lint", file]);
    if (code !== 0) yield `${file} has errors: ${stdout}${stderr}`;
    if (!world.read(file).includes(NOTES)) yield `${file} has lost its notes`;
  }
  const reported = world.reports("seed", "refresh").flatMap(({ json }) => json.members ?? json)
    .filter(({ status }) => status === "ok");
  for (const address of [...MEMBERS, ...world.hired]) {
    const [file, alias] = address.split(":");
    if (!world.read(file).includes(`alias=${alias} `)) yield `${address} has lost its line`;
    const kept = world.session(address);
    for (const { sessionId, previousSessionId } of reported.filter((r) => r.alias === alias)) {
      if (kept === sessionId) continue;
      if (!kept || kept === previousSessionId || !refreshedSince(world, sessionId, kept)) {
        yield `${address} was given the session ${sessionId}, but its line has ${kept}`;
      }
    }
  }
}

/** Whether a later refresh can have written `kept`. A killed one leaves no record of its id. */
function refreshedSince(world: World, given: string, kept: string) {
  const [start] = world.query("SELECT id, member_id FROM turns WHERE session_id = ?", given);
  return start && world.query(
        `SELECT 1 FROM turns WHERE kind = 'refresh' AND member_id = ?1 AND id > ?2
           AND (state != 'ok' OR session_id = ?3)
           AND NOT EXISTS (SELECT 1 FROM turns WHERE session_id = ?3 AND id < ?2)`,
        ...[start.member_id, start.id, kept],
      ).length > 0;
}

export function* storeSound(world: World) {
  for (const { integrity_check } of world.query("PRAGMA integrity_check")) {
    if (integrity_check !== "ok") yield String(integrity_check);
  }
}

/** What a command may fail with when another process was killed, or at a usage limit. */
const EXPECTED = [
  "busy",
  "interrupted",
  "provider_error",
  "cycle",
  "deadlock",
  "upstream_throttled",
];

export async function* noStrayFailure(world: World) {
  const namesFullDisk = (text: string) => Boolean(world.disk) && NO_ROOM.test(text);
  for (const { args, process, killed } of world.commands) {
    const { code, stderr } = await process.done;
    const lines = stderr.split("\n").filter((line) => !namesFullDisk(line));
    const crashed = lines.some((line) => /^\s+at .*:\d+|Cannot use the store/.test(line)) ||
      (code > 1 && !killed);
    if (crashed) yield `lmctl ${args.join(" ")} ended with ${code}: ${stderr}`;
  }
  for (const { tag, json } of world.reports("call", ...Object.keys(ACTIONS))) {
    for (const { status, errorKind, message, note } of json.members ?? [json]) {
      // A refused request has a message but no kind, and a flow's summary has neither.
      const failed = errorKind || (status === "error" && message);
      const why = message ?? note;
      if (failed && !EXPECTED.includes(errorKind) && !namesFullDisk(why)) yield `${tag}: ${why}`;
    }
  }
}
