import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run hermes yet");
}

const hermes: Provider = {
  apiVersion: 1,
  name: "hermes",
  command: "hermes",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default hermes;
