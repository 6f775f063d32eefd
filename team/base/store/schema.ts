import { CAPS_SCHEMA } from "./schema/caps.ts";
import { BRANCHES_SCHEMA } from "./schema/branches.ts";
import { COSTS_SCHEMA } from "./schema/costs.ts";
import { DASHBOARD_SCHEMA } from "./schema/dashboard.ts";
import { FLOW_ENDS_SCHEMA } from "./schema/flow_ends.ts";
import { GATE_SCHEMA } from "./schema/gate.ts";
import { INBOX_SCHEMA } from "./schema/inboxes.ts";
import { ISSUES_SCHEMA } from "./schema/issues.ts";
import { LIMITS_SCHEMA } from "./schema/limits.ts";
import { LIVE_SCHEMA } from "./schema/live.ts";
import { MAIL_SCHEMA } from "./schema/mail.ts";
import { NEXT_RUN_SCHEMA } from "./schema/next_run.ts";
import { PLACES_SCHEMA } from "./schema/places.ts";
import { QUEUE_SCHEMA } from "./schema/queue.ts";
import { PULL_REQUESTS_SCHEMA } from "./schema/pull_requests.ts";
import { TASKS_SCHEMA } from "./schema/tasks.ts";
import { TURNS_SCHEMA } from "./schema/turns.ts";
import { WORK_SCHEMA } from "./schema/work.ts";
import { STOPS_SCHEMA } from "./schema/stops.ts";
import { FIRST_RELEASE_SCHEMA } from "./schema/first_release.ts";
import { WORKSPACES_SCHEMA } from "./schema/workspaces.ts";

/** Step N takes a store from `user_version` N to N + 1. A released step never changes. */
export const MIGRATIONS: readonly string[] = [
  TURNS_SCHEMA + INBOX_SCHEMA,
  [
    WORK_SCHEMA,
    TASKS_SCHEMA,
    COSTS_SCHEMA,
    LIVE_SCHEMA,
    LIMITS_SCHEMA,
    FLOW_ENDS_SCHEMA,
    DASHBOARD_SCHEMA,
    MAIL_SCHEMA,
    PLACES_SCHEMA,
  ].join(""),
  [
    WORKSPACES_SCHEMA,
    GATE_SCHEMA,
    QUEUE_SCHEMA,
    STOPS_SCHEMA,
    FIRST_RELEASE_SCHEMA,
    ISSUES_SCHEMA,
    NEXT_RUN_SCHEMA,
    CAPS_SCHEMA,
    BRANCHES_SCHEMA,
    PULL_REQUESTS_SCHEMA,
  ].join(""),
];
