/**
 * One turn through lmctl and through acpx, each on a shell script that answers at once. `acpx exec`
 * starts its agent for the turn, as lmctl does, but keeps no session. `acpx prompt` keeps one, in
 * a background process that is already running and whose memory isn't counted.
 */
import { join } from "node:path";
import { shellWord } from "../team/words.ts";
import { installClis } from "../tests/real/support/install.ts";
import { medians, type Row } from "./support/measure.ts";
import { Rig } from "./support/rig.ts";

const AGENT = join(import.meta.dirname ?? "", "support", "acp_agent.sh");
const REPLY = /^re: hello$/m;

export default async function (): Promise<Row[]> {
  const path = await installClis([{ name: "acpx", package: "acpx", version: "0.19.1" }]);
  await using rig = await Rig.withTeam();
  const { watch } = rig;
  rig.env.PATH = [rig.bin, ...path].join(":");
  const acpx = [join(path[0], "acpx"), "--agent", shellWord(AGENT), "--format", "quiet"];
  const [exec, prompt] = ["exec", "prompt"].map((verb) => [...acpx, "--ttl", "120", verb, "hello"]);

  await watch.time([...acpx, "sessions", "new"], /only/);
  await using _session = {
    [Symbol.asyncDispose]: async () => void await watch.time([...acpx, "sessions", "close"], /^/),
  };
  const time = await medians(21, async () => ({
    lmctl: await rig.chat(),
    exec: await watch.time(exec, REPLY),
    prompt: await watch.time(prompt, REPLY),
  }));
  const peak = await medians(3, async () => ({
    lmctl: await watch.peak([watch.launcher, "chat", "Lead", "hello"], REPLY),
    exec: await watch.peak(exec, REPLY),
    prompt: await watch.peak(prompt, REPLY),
  }));
  return (["exec", "prompt"] as const).flatMap((verb) => {
    const against = `acpx ${verb}`;
    return [
      { name: "chat, time", value: time.lmctl, baseline: time[verb], against, target: 1 / 3 },
      { name: "chat, memory", value: peak.lmctl, baseline: peak[verb], against, ...LESS_MEMORY },
    ];
  });
}

const LESS_MEMORY = { unit: "MiB", target: 1 };
