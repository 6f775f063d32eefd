import type { Flag } from "../arguments.ts";

export const TO_FLAG: Flag = { value: "MEMBER", help: "Only those to this member" };
export const SINCE_FLAG: Flag = {
  value: "WHEN",
  help: "Only those since 3d ago, or since 2026-12-01",
};
