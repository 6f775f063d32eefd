/** The loopback server through which a member's calls reach the lmctl that runs its turn. */
export { listenInFolder } from "./file_calls.ts";
export { JsonConnection } from "./json_connection.ts";
export { connectToSupervisor, Supervisor, type TurnToken } from "./supervisor.ts";
