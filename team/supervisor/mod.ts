/** The loopback server through which a member's calls reach the lmctl that runs its turn. */
export { JsonConnection } from "./json_connection.ts";
export { launcherFolder } from "./launcher.ts";
export { routeRequest, routeVariables } from "./routes.ts";
export { connectToSupervisor, Supervisor } from "./supervisor.ts";
