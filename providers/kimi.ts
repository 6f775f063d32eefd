import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run kimi yet");
}

const kimi: Provider = {
  apiVersion: 1,
  name: "kimi",
  command: "kimi",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default kimi;
