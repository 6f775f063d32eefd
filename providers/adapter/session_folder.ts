import type { Failure, Session } from "../contract.ts";
import { failure } from "./failure.ts";

/** Some CLIs run their tools where the session began. This is the failure if that isn't the member's folder. */
export function wrongFolder(session: Session, began: string | undefined): Failure | undefined {
  if (began === undefined || began === session.dir) return undefined;
  const message = `session "${session.id}" works in ${began}, and can't move to ${session.dir}`;
  return failure(message, { kind: "session_not_found" });
}
