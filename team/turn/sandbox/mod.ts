/** What a member's commands and file tools are held to. Start at `member_sandbox.ts`. */
export { checkPolicy } from "./check_policy.ts";
export { describeSandbox } from "./describe.ts";
export { type CommandOptions, MemberSandbox } from "./member_sandbox.ts";
export { memberPolicy, refusePlantedSettings } from "./member_policy.ts";
export { findSecretFiles } from "./secret_files.ts";
export { isShellRequest, refuseOtherCalls, serveShell } from "./serve.ts";
export { type Workplace, workplaceOf } from "./workplace.ts";
