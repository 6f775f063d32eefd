/** GitHub's two APIs. Whatever its published descriptions don't allow is thrown as a fault. */
import assert from "node:assert/strict";
import { Ajv } from "npm:ajv@8.20.0";
import { Refusal, rootOf } from "./graph.ts";
import { type Hub, REPO, VIEWER } from "./hub.ts";
import { loadDescriptions } from "./install.ts";

const { graphql, schema, rest } = await loadDescriptions();
// GitHub's own ids of jobs have outgrown the 32 bits that its schema gives them.
schema.getType("Int").serialize = (value: number) => value;
const ajv = new Ajv({ strict: false, validateSchema: false, validateFormats: false })
  .addSchema({ components: rest.components }, "rest");

export class Api {
  readonly #mergeable = new Map<string, string | undefined>();

  constructor(readonly hub: Hub, readonly origin: string) {}

  async graphql({ query, variables }) {
    const { data, errors = [] } = await graphql.graphql({
      schema,
      source: query,
      variableValues: variables,
      rootValue: rootOf(this.hub, this.origin, this.#mergeable),
      fieldResolver(source, args, context, info) {
        assert.ok(info.fieldName in source, `the stand-in lacks ${info.fieldName}`);
        return graphql.defaultFieldResolver(source, args, context, info);
      },
    });
    for (const error of errors) if (!(error.originalError instanceof Refusal)) throw error;
    const refusals = errors.map(({ message, path, originalError: { type } }) => (
      { type, path, message }
    ));
    return Response.json({ data, ...refusals.length > 0 && { errors: refusals } });
  }

  rest(method: string, url: URL) {
    const path = url.pathname.replace("/api/v3", "");
    const operation = rest.operations.find((each) =>
      new RegExp(`^${each.path.replace(/\{[^}]+\}/g, "[^/]+")}$`).test(path)
    );
    assert.ok(method === "GET" && operation, `GitHub has no ${method} ${path}`);
    assert.ok(path.startsWith(`/repos/${REPO}/`), `${path} is another repository's`);
    const subject = decodeURIComponent(path.split("/").at(-2)!);

    if (operation.id === "actions/download-job-logs-for-workflow-run") {
      assert.ok(operation.responses[302].headers.Location);
      const log = this.hub.checks.find(({ jobId }) => jobId === Number(subject))?.log;
      if (!log) return Response.json({ message: "Not Found" }, { status: 404 });
      return Response.redirect(`${url.origin}/signed-logs/${subject}`, 302);
    }
    assert.equal(operation.id, "repos/get-collaborator-permission-level");
    // The description lacks this answer, which GitHub is known to give.
    if (!this.hub.mayWrite(VIEWER)) {
      const message = "Must have push access to view collaborator permission.";
      return Response.json({ message }, { status: 403 });
    }
    const role = this.hub.roles[subject] ?? "read";
    const permission = { maintain: "write", triage: "read" }[role] ?? role;
    const body = { permission, role_name: role, user: null };
    const { $ref } = operation.responses[200].content["application/json"].schema;
    assert.ok(ajv.validate(`rest${$ref}`, body), ajv.errorsText());
    return Response.json(body);
  }

  /** A job's log as GitHub keeps it: with times, and with the clean-up after the failure. */
  log(jobId: number) {
    const { log } = this.hub.checks.find((check) => check.jobId === jobId)!;
    const lines = [
      ...log!.split("\n"),
      "##[error]Process completed with exit code 1.",
      ...Array(400).fill("Post job cleanup, which says nothing about the failure."),
    ];
    return new Response(lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}\n`).join(""));
  }
}
