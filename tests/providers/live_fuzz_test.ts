/** Feeds each live protocol's reader damaged sessions. `FUZZ_SEED` and `FUZZ_RUNS` make a longer search. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { JsonReader } from "../../team/json.ts";
import { checkEvent } from "../../team/programs/process/check_event.ts";
import { junk, pathsIn, withValue } from "./support/damage.ts";
import { LivePlayer, type PlayedTurn, type Script } from "./support/live_player.ts";
import { type Protocol, PROTOCOLS, type Step } from "./support/live_scripts.ts";

const seed = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const numRuns = Number(Deno.env.get("FUZZ_RUNS") ?? 100);

/** A line that is printed as it is. */
class Raw {
  constructor(readonly text: string, readonly stream?: "stderr") {}
}

for (const [name, protocol] of Object.entries(PROTOCOLS)) {
  Deno.test(`a whole session of ${name} ends each turn as it was told to`, async () => {
    using player = new LivePlayer();
    for (const hurried of [false, true]) {
      const script = { steps: printed(session(protocol, [true, false])), hurried, code: 0 };
      const { turns, granted } = await player.play(protocol, script);
      assert.partialDeepStrictEqual(turns.map(({ events }) => events.at(-1)), [
        { type: "result", text: "done" },
        { type: "failure", kind: "provider_error" },
      ]);
      assert.deepEqual(granted.approved.map((text) => text.match(/rm \w+/)[0]), ["rm a1", "rm a2"]);
      for (const { events, endedByItself } of turns) {
        assert.ok(endedByItself || hurried);
        assert.ok(events.some(({ usage }) => usage?.inputTokens > 0));
        assert.ok(events.some(({ denied }) => denied));
      }
    }
  });

  Deno.test(`a damaged session of ${name} ends each turn once, and truthfully`, async () => {
    using player = new LivePlayer();
    const holds = fc.asyncProperty(damaged(protocol), (script) => check(player, protocol, script));
    await fc.assert(holds, { seed, numRuns });
  });
}

async function check(player: LivePlayer, protocol: Protocol, script: Script) {
  using terminal = errorOutput();
  const { turns, granted, usable } = await player.play(protocol, script);
  for (const index of turns.keys()) checkTurn(protocol, turns, index);
  const beyondGrant = granted.unasked.filter((request) => !request.includes("make"));
  assert.deepEqual(beyondGrant, [], "a request was granted that the person didn't approve");
  assert.deepEqual(terminal.lines, [], "the reader wrote on lmctl's terminal");
  if (turns.length > 0) assert.ok(!usable, "a program that has exited counts as usable");
}

function checkTurn(protocol: Protocol, turns: PlayedTurn[], index: number) {
  const { events, lines, sent } = turns[index];
  const previous = turns[index - 1]?.lines ?? [];
  const endings = events.filter(({ type }) => type === "result" || type === "failure");
  assert.deepEqual(endings, [events.at(-1)], "the turn didn't end exactly once, and last");
  if (endings[0].type === "result") {
    assert.ok(protocol.succeeded(lines, { previous, sent }), "a result came with no success");
  }
  // An id that was never filled in may come back in an answer, with its `$`.
  const message = new RegExp(`(?<!\\$)message${index + 1}`);
  const copies = sent.filter(({ text }) => message.test(text));
  assert.ok(copies.length <= 1, "the message was sent twice");

  // A reader may pass on an absurd figure that it was given, which lmctl's check then drops.
  const wasAbsurd = turns.flatMap(({ lines }) => lines).some(({ text }) =>
    /[:[,]-\d|\de\+\d/.test(text)
  );
  for (const event of events.filter(({ type }) => type === "usage")) {
    const { paidBy: _, ...figures } = (wasAbsurd ? checkEvent(event) : event).usage;
    for (const [name, figure = 0] of Object.entries(figures)) {
      assert.ok(Number.isFinite(figure) && figure >= 0, `${name} is ${figure}`);
    }
  }
}

function session(protocol: Protocol, succeeds: boolean[]): Step[] {
  return [...protocol.opening, ...succeeds.flatMap((ok, n) => protocol.turn(n + 1, ok))];
}

/** Two turns with a few faults. The program may exit after any step. */
function damaged(protocol: Protocol): fc.Arbitrary<Script> {
  const whole = session(protocol, [true, true]);
  const rows = whole.filter((step) => typeof step !== "string");
  const requests = rows.filter((row) => protocol.asks(new JsonReader(row)));
  // fast-check prefers small numbers, which would spare the ends of turns.
  const place = fc.noBias(fc.nat(whole.length - 1));
  const action = fc.constantFrom("turn", "steer", "interrupt", "allow", "deny", "allow unknown");
  const changed = (row: object) =>
    fc.noBias(fc.constantFrom(...pathsIn(row))).chain((path) => {
      const valueIn = (other: object) => new JsonReader(other).at(path.join(".")).value;
      const borrowed = fc.constantFrom(...rows.map(valueIn).filter((v) => v !== undefined));
      const asText = fc.constant(JSON.stringify(valueIn(row)));
      return fc.oneof(junk, borrowed, asText).map((to) => withValue(row, path, to));
    });
  const put = (at: number, remove: number, ...added: Step[]) => ({ at, remove, added });
  const fault = place.chain((at) => {
    const step = whole[at];
    const text = JSON.stringify(step);
    const anywhere = fc.oneof(place, fc.nat(3).map((later) => at + later));
    const ofAnyStep = [
      fc.constant([put(at, 1)]),
      anywhere.map((to) => [put(to, 0, step)]),
      anywhere.map((to) => [put(at, 1), put(to, 0, step)]),
      action.map((added) => [put(at, 0, added)]),
      junk.map((value) => [put(at, 0, new Raw(JSON.stringify(value) ?? ""))]),
    ];
    if (typeof step === "string") {
      // Another request comes while the person decides, maybe with the id of the first.
      const rival = fc.constantFrom(...requests).chain((row) => {
        const idKey = "request_id" in row ? "request_id" : "id";
        const id = whole[at - 1]?.[idKey];
        return fc.constantFrom(row[idKey], id, String(id)).map((id) => ({ ...row, [idKey]: id }));
      });
      return fc.oneof(...ofAnyStep, rival.map((row) => [put(at, 0, row)]));
    }
    return fc.oneof(
      ...ofAnyStep,
      { weight: 4, arbitrary: changed(step).map((row) => [put(at, 1, row)]) },
      fc.tuple(anywhere, changed(step)).map(([to, row]) => [put(to, 0, row)]),
      fc.nat(text.length).map((length) => [put(at, 1, new Raw(text.slice(0, length)))]),
      fc.constant([put(at, 1, new Raw(text, "stderr"))]),
    );
  });
  return fc.record({
    succeeds: fc.tuple(fc.boolean(), fc.boolean()),
    faults: fc.array(fault, { minLength: 1, maxLength: 8 }),
    exitAt: fc.option(place, { freq: 2, nil: undefined }),
    hurried: fc.boolean(),
    code: fc.constantFrom(0, 1),
  }).map(({ succeeds, faults, exitAt, ...rest }) => {
    const slots = session(protocol, succeeds).map((step) => [step]);
    for (const { at, remove, added } of faults.flat()) {
      if (remove) slots[at] = added;
      else (slots[at] ?? slots.at(-1)).unshift(...added);
    }
    return { steps: printed(slots.slice(0, exitAt).flat()), ...rest };
  });
}

function printed(steps: Step[]): Script["steps"] {
  return steps.map((step) =>
    typeof step === "string" || step instanceof Raw ? step : new Raw(JSON.stringify(step))
  );
}

/** Collects what a library would print. */
function errorOutput() {
  const { error, warn } = console;
  const lines: unknown[] = [];
  console.error = console.warn = (...parts) => lines.push(parts);
  return { lines, [Symbol.dispose]: () => void Object.assign(console, { error, warn }) };
}
