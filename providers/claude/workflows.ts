import type { Json } from "../contract.ts";

/**
 * Follows the calls of claude's `Workflow` tool. A workflow runs in the background, and when it ends
 * claude answers once more. That later `result` is the member's real reply.
 */
export class Workflows {
  readonly #running = new Set<string | undefined>();
  /** Whether a workflow has ended, and the model hasn't been told yet. */
  #hasNews = false;
  #resultsOwed = 0;

  get isResultComing(): boolean {
    return this.#running.size > 0 || this.#hasNews || this.#resultsOwed > 0;
  }

  read(line: Json): void {
    const [type, subtype, id] = ["type", "subtype", "task_id"].map((key) => line.string(key));
    if (subtype === "task_started" && line.string("task_type") === "local_workflow") {
      this.#running.add(id);
    } else if (subtype === "task_notification" && this.#running.delete(id)) {
      this.#hasNews = true;
    } else if (subtype === "init" && this.#hasNews) {
      this.#hasNews = false;
      this.#resultsOwed++;
    } else if (type === "user" && !line.string("parent_tool_use_id")) {
      // The news goes to the model along with a tool's result.
      this.#hasNews = false;
    } else if (type === "result" && line.string("origin.kind") === "task-notification") {
      this.#resultsOwed = Math.max(0, this.#resultsOwed - 1);
    }
  }
}
