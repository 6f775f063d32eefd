import { LmctlError } from "../../team/error.ts";
import { actOnce } from "../../team/observe/mod.ts";
import { diffView } from "./diff_view.ts";
import { endRests, streamEvents } from "./events.ts";
import { openFeed } from "./feeds.ts";
import { postChat, postRefresh, postSteer, postStop } from "./member_actions.ts";
import { postAnswer, postApprove, postDeliver, postDeny, postDismiss } from "./need_actions.ts";
import { type PageRequest, required } from "./request.ts";
import { TASK_ACTIONS } from "./task_actions.ts";
import { wholeText } from "./whole_text.ts";

type Route = (page: PageRequest) => Response | Promise<Response>;
type Action = (page: PageRequest) => object | Promise<object>;

const MOST_KEY_CHARS = 100;

/** Every route but the page's own files. The server guards them all alike. */
export const ROUTES: ReadonlyMap<string, Route> = new Map([
  ["GET /api/events", streamEvents],
  ["GET /api/view", json((page) => openFeed(required(page.query, "show"), page)())],
  ["GET /api/diff", json(diffView)],
  ["GET /api/text", json(wholeText)],
  ["POST /api/chat", action(postChat, 202)],
  ["POST /api/steer", action(postSteer)],
  ["POST /api/stop", action(postStop)],
  ["POST /api/refresh", action(postRefresh)],
  ...Object.entries(TASK_ACTIONS).map(([path, act]) => [`POST /api/${path}`, action(act)] as const),
  ["POST /api/answer", action(postAnswer)],
  ["POST /api/approve", action(postApprove)],
  ["POST /api/deny", action(postDeny)],
  ["POST /api/deliver", action(postDeliver)],
  ["POST /api/dismiss", action(postDismiss)],
]);

function json(read: (page: PageRequest) => unknown): Route {
  return async (page) => Response.json(await read(page));
}

/** A request that changes something. With a `key`, repeating it only repeats its answer. */
function action(act: Action, status = 200): Route {
  return async (page) => {
    const key = page.query.get("key");
    if (key && key.length > MOST_KEY_CHARS) {
      throw new LmctlError("usage", `"key" must have at most ${MOST_KEY_CHARS} characters`);
    }
    const run = async (): Promise<object> => await act(page);
    const answer = await (key ? actOnce(page.caller, key, run) : run());
    endRests();
    return Response.json(answer, { status });
  };
}
