import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run agy yet");
}

const agy: Provider = {
  apiVersion: 1,
  name: "agy",
  command: "agy",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default agy;
