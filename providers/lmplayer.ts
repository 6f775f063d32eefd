import type { Provider } from "./contract.ts";

function refuse(): never {
  throw new Error("lmctl can't run lmplayer yet");
}

const lmplayer: Provider = {
  apiVersion: 1,
  name: "lmplayer",
  command: "lmplayer",
  launch: refuse,
  resume: refuse,
  observeModel: () => undefined,
};

export default lmplayer;
