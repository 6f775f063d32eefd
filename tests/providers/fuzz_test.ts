/** Feeds each built-in provider damaged output. `FUZZ_SEED` and `FUZZ_RUNS` make a longer search. */
import assert from "node:assert/strict";
import { join } from "node:path";
import * as fc from "fast-check";
import { BUILT_IN } from "../../providers/load.ts";
import { OutputLine } from "../../team/json.ts";
import { runAcpTurn } from "../../team/programs/process/acp/turn.ts";
import { settlesWithin } from "../../team/time.ts";
import { junk, pathsIn, withValue } from "./support/damage.ts";
import { Replay } from "./support/replay.ts";
import { SESSION, STREAMS, type Streams } from "./support/streams.ts";

const seed = Number(Deno.env.get("FUZZ_SEED") ?? 1);
const numRuns = Number(Deno.env.get("FUZZ_RUNS") ?? 300);

for (const [name, load] of BUILT_IN) {
  const provider = (await load()).default;
  if (!provider.command) continue;

  Deno.test(`${name} ends each damaged stream, with a result only if it told of success`, async () => {
    const streams = STREAMS[name];
    assert.ok(streams, `support/streams.ts needs a turn of ${name}`);
    using _clock = fastClock();
    using host = new Player();
    const whole = await host.play(provider, { lines: streams.turn.map(asLine), code: 0 });
    assert.partialDeepStrictEqual(whole.at(-1), { type: "result", text: "done" });

    const run = fc.record({
      lines: damaged(streams),
      code: fc.constantFrom(0, 1),
      session: fc.constantFrom(undefined, undefined, { id: SESSION, dir: host.env.HOME }),
    });
    const endsTruthfully = fc.asyncProperty(run, async (run) => {
      const types = (await host.play(provider, run)).map(({ type }) => type);
      const endings = types.filter((type) => type === "result" || type === "failure");
      assert.deepEqual(endings, types.slice(-1));
      assert.equal(endings.length, 1);
      const success = Object.entries(streams.success);
      const told = run.lines.some((line) => success.every(([at, v]) => line.at(at).value === v));
      assert.ok(told || endings[0] === "failure", "a result came from a stream with no success");
    });
    await fc.assert(endsTruthfully, { seed, numRuns });
  });
}

/** A good turn with some of its lines dropped, cut, changed, moved or joined by others. */
function damaged({ turn, others }: Streams) {
  const own = fc.constantFrom(...turn, ...others);
  const foreign = fc.constantFrom(...Object.values(STREAMS).flatMap(({ turn }) => turn));
  const changed = (row: object) =>
    fc.tuple(fc.constantFrom(...pathsIn(row)), junk).map(([path, to]) => withValue(row, path, to));
  const extra = fc.oneof(own, own.chain(changed), foreign, junk, fc.string({ unit: "binary" }));
  const fates = turn.map((row) =>
    fc.oneof(
      { weight: 14, arbitrary: fc.constant([asLine(row)]) },
      { weight: 4, arbitrary: changed(row).map((to) => [asLine(to)]) },
      { weight: 3, arbitrary: extra.map((added) => [asLine(added), asLine(row)]) },
      { weight: 2, arbitrary: fc.array(extra.map(asLine), { maxLength: 2 }) },
      fc.nat(60).map((length) => [asLine(JSON.stringify(row).slice(0, length))]),
      fc.constant([new OutputLine("stderr", JSON.stringify(row))]),
    )
  );
  return fc.tuple(...fates).map((lines) => lines.flat());
}

function asLine(row: unknown) {
  return new OutputLine("stdout", typeof row === "string" ? row : JSON.stringify(row) ?? "");
}

/** A reader may wait some seconds for a log that these programs never write. */
function fastClock() {
  const { now } = Date;
  let at = now();
  Date.now = () => at += 60_000;
  return { [Symbol.dispose]: () => void (Date.now = now) };
}

/** A host whose every program prints the same lines and exits. */
class Player extends Replay {
  #run;

  async play(provider, run) {
    this.#run = run;
    const events = this.run(provider, { session: run.session });
    assert.ok(await settlesWithin(events, 60_000), "the reader hangs");
    return events;
  }

  override spawn() {
    const { lines, code } = this.#run;
    const stderr = lines.filter(({ stream }) => stream === "stderr").map(({ text }) => text).join();
    return {
      finish: () => Promise.resolve({ code, stderr }),
      // kimi's word of success counts only if its log agrees.
      write: (text: string) => {
        const log = join(".kimi-code", "sessions", "x", SESSION, "agents", "main", "wire.jsonl");
        const ended = { type: "turn.ended", reason: "completed" };
        if (text.includes("session/prompt")) this.append(log, [ended]);
      },
      async *[Symbol.asyncIterator]() {
        yield* lines;
      },
    };
  }

  /** The client refuses an unfit agent with a plain `Error`, which fails the turn in its words. */
  async *acp(turn, agent) {
    try {
      yield* runAcpTurn(this, turn, agent);
    } catch (thrown) {
      if (thrown.constructor !== Error) throw thrown;
      yield { type: "failure", kind: "provider_error", message: thrown.message };
    }
  }

  stateDir() {
    return this.env.HOME;
  }
}
