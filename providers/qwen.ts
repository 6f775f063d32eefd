import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run qwen yet");
}

const qwen: Provider = {
  apiVersion: 1,
  name: "qwen",
  command: "qwen",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default qwen;
