/** A scripted provider with no model behind it: it acts on the lines that begin with `!`. */
import type { Host, LiveSession, LiveSettings, Provider } from "./contract.ts";
import { MODEL, ScriptedTurn } from "./mock/turn.ts";

const mock: Provider = {
  apiVersion: 1,
  name: "mock",
  models: { names: [MODEL] },
  efforts: "any",
  access: ["read", "edit", "full"],
  allow: true,
  confines: { shell: true, files: true },
  usage: true,
  images: true,
  schema: true,
  servers: true,
  launch: (turn, host) => open({ ...turn, askPerson: false }, host).turn(turn),
  resume: (turn, host) => open({ ...turn, askPerson: false }, host).turn(turn),
  live: { steer: true, approvals: true, open },
  observeModel: () => MODEL,
};
export default mock;

function open(settings: LiveSettings, host: Host): LiveSession {
  const id = settings.session?.id ?? `mock-${crypto.randomUUID()}`;
  let current: ScriptedTurn | undefined;
  return {
    usable: true,
    turn({ text }) {
      const isNew = !settings.session && !current;
      current = new ScriptedTurn(settings, host);
      return current.run(text, { id, isNew });
    },
    steer: (id, text) => current?.steer(id, text),
    interrupt: () => current?.interrupt(),
    answer: (id, decision) => current?.answer(id, decision),
  };
}
