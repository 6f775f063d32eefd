import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run gemini yet");
}

const gemini: Provider = {
  apiVersion: 1,
  name: "gemini",
  command: "gemini",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default gemini;
