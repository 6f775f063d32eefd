import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run opencode yet");
}

const opencode: Provider = {
  apiVersion: 1,
  name: "opencode",
  command: "opencode",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default opencode;
