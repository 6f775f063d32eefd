/** Answers the requests that `codex app-server` makes during a turn. */
import { mayRun } from "../adapter/permit.ts";
import type { Host, Json, LiveSettings, ProviderEvent } from "../contract.ts";
import type { AppServer } from "./app_server.ts";
import { changedPaths, shellLine } from "./items.ts";

type Approval = Extract<ProviderEvent, { type: "approval" }>;

export class Approvals {
  readonly #server: AppServer;
  readonly #settings: LiveSettings;
  readonly #host: Host;
  /** The requests that wait for the person, by id. */
  readonly #open = new Map<string, { request: Json; approval: Approval }>();
  /** The paths of each patch under way, by item id. Its request doesn't name them. */
  readonly #patches = new Map<string | undefined, string[]>();
  /** The denials to report with the next line. codex prints one for every answer. */
  readonly #denials: ProviderEvent[] = [];

  constructor(server: AppServer, settings: LiveSettings, host: Host) {
    this.#server = server;
    this.#settings = settings;
    this.#host = host;
  }

  *read(line: Json): Generator<ProviderEvent> {
    yield* this.#denials.splice(0);
    const [method, item] = [line.string("method"), line.at("params.item")];
    if (item.string("type") === "fileChange") {
      if (method === "item/started") this.#patches.set(item.string("id"), changedPaths(item));
      else this.#patches.delete(item.string("id"));
    } else if (method === "serverRequest/resolved") {
      const id = String(line.at("params.requestId").value);
      if (this.#open.delete(id)) yield { type: "approval_withdrawn", id };
    } else if (method === "turn/completed" && line.string("params.turn.status") !== "completed") {
      // codex withdraws these only after the turn has ended.
      for (const [id, { request }] of this.#open) {
        if (request.string("params.turnId") !== line.string("params.turn.id")) continue;
        this.#open.delete(id);
        yield { type: "approval_withdrawn", id };
      }
    } else if (method && line.at("id").value !== undefined) yield* this.#readRequest(line);
  }

  isOpen(id: string): boolean {
    return this.#open.has(id);
  }

  answer(id: string, allow: boolean): void {
    const open = this.#open.get(id);
    if (!open) return;
    this.#open.delete(id);
    const { tool: name, command, path, detail } = open.approval;
    if (!allow) {
      this.#denials.push({ type: "tool", name, detail: command ?? path ?? detail, denied: true });
    }
    this.#decide(open.request, allow);
  }

  *#readRequest(request: Json): Generator<ProviderEvent> {
    // If an id comes again, the answer to the first request would be taken for the second's.
    const id = String(request.at("id").value);
    if (this.#open.delete(id)) yield { type: "approval_withdrawn", id };
    const approval = this.#settings.askPerson ? this.#describe(request) : undefined;
    if (!approval) {
      const error = { code: -32601, message: "lmctl doesn't handle this request" };
      this.#server.send({ id: request.at("id").value, error });
    } else if (this.#isGranted(approval)) {
      this.#decide(request, true);
    } else {
      this.#open.set(approval.id, { request, approval });
      yield approval;
    }
  }

  /** To accept lets a command out, and with lmctl's sandbox `allow=` no longer does that. */
  #isGranted({ command }: Approval): boolean {
    return command !== undefined && !this.#settings.sandbox && mayRun(this.#settings, command);
  }

  #describe(request: Json): Approval | undefined {
    const approval = { type: "approval", id: String(request.at("id").value) } as const;
    const params = request.at("params");
    switch (request.string("method")) {
      case "item/commandExecution/requestApproval": {
        const line = params.string("command");
        const cwd = params.string("cwd") ?? this.#settings.dir;
        const where = cwd === this.#settings.dir ? undefined : `in ${cwd}`;
        const detail = [where, params.string("reason")].filter(Boolean).join(": ") || undefined;
        return { ...approval, tool: "shell", command: line && shellLine(line, this.#host), detail };
      }
      case "item/fileChange/requestApproval": {
        const path = this.#patches.get(params.string("itemId"))?.join(", ");
        return { ...approval, tool: "apply_patch", path };
      }
      case "mcpServer/elicitation/request": {
        if (params.string("_meta.codex_approval_kind") !== "mcp_tool_call") return undefined;
        const input = JSON.stringify(params.at("_meta.tool_params").value ?? {});
        const detail = `${params.string("message")} ${input}`;
        return { ...approval, tool: `mcp__${params.string("serverName")}`, detail };
      }
    }
  }

  #decide(request: Json, allow: boolean): void {
    const decision = allow ? "accept" : "decline";
    const isElicitation = request.string("method") === "mcpServer/elicitation/request";
    const result = isElicitation ? { action: decision, content: {} } : { decision };
    this.#server.send({ id: request.at("id").value, result });
  }
}
