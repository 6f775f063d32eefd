import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run pi yet");
}

const pi: Provider = {
  apiVersion: 1,
  name: "pi",
  command: "pi",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default pi;
