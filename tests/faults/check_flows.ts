/** What must hold of flows. The check yields its faults. */
import { basename, join } from "node:path";
import type { World } from "./world.ts";

/** Each flow can be resumed to its end, with every op finished, saved and posted exactly once. */
export async function* flowsFinish(world: World) {
  const folders = world.query("SELECT folder FROM flow_runs").map(({ folder }) => String(folder));
  for (const { json: { event, folder } } of world.reports("flow")) {
    if (event === "started" && !folders.includes(folder)) yield `${folder} started, but is lost`;
  }
  for (const folder of folders) {
    const { code, stdout, stderr } = await world.run(["flow", "--resume", folder]);
    if (code !== 0) yield `${folder} can't be finished: ${stdout}${stderr}`;
  }
  const { messages: thread } = await world.json(["team", "show", "flows"]);
  for (const folder of folders) {
    const plan = JSON.parse(world.read(`${world.home}/${basename(folder)}.json`));
    for (const { id, agent } of plan.ops) {
      const tag = `${basename(folder)}.${id}`;
      const file = join(folder, agent, `${id}.md`);
      if (!world.exists(file) || !world.read(file).includes(tag)) yield `${tag} wasn't saved`;
      const posts = thread.filter(({ content }) => content.split(" ").includes(tag)).length;
      if (posts !== 1) yield `${tag} was posted ${posts} times`;
      const tries = world.query(
        "SELECT state FROM messages WHERE instr(text, ?) ORDER BY id",
        `%say ${tag}\n`,
      ).map(({ state }) => state);
      if (tries.indexOf("delivered") !== tries.length - 1) yield `${tag} ran again: ${tries}`;
    }
  }
}
