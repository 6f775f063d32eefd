import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run dsh yet");
}

const dsh: Provider = {
  apiVersion: 1,
  name: "dsh",
  command: "dsh",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default dsh;
