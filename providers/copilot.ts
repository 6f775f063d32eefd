import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run copilot yet");
}

const copilot: Provider = {
  apiVersion: 1,
  name: "copilot",
  command: "copilot",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default copilot;
