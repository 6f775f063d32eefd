/** Lets a page repeat a request whose answer it lost, without the work being done twice. */
import { LmctlError } from "../error.ts";
import type { Caller } from "../programs/runtime/mod.ts";
import {
  pageRequest,
  removePageRequest,
  removePageRequestsBefore,
  savePageRequest,
  type Store,
} from "../base/store/mod.ts";
import { ADDRESS_LIFE_MS } from "./dashboard_tokens.ts";

/** Only one relay runs, so these are all the requests that are under way. */
const underWay = new Map<string, Promise<object>>();

/** Acts, unless that was done under the same key before: then it gives the same answer. */
export function actOnce(caller: Caller, key: string, act: () => Promise<object>): Promise<object> {
  return underWay.getOrInsertComputed(
    key,
    () => actUnlessRecorded(caller.runtime.store, key, act).finally(() => underWay.delete(key)),
  );
}

async function actUnlessRecorded(
  store: Store,
  key: string,
  act: () => Promise<object>,
): Promise<object> {
  const earlier = pageRequest(store, key);
  if (earlier?.answer) return JSON.parse(earlier.answer);
  if (earlier) {
    throw new LmctlError("interrupted", "The relay ended during this request, so it may have run", {
      hint: "see whether it did; to send it again anyway, change its text",
    });
  }
  store.transaction(() => {
    removePageRequestsBefore(store, Date.now() - ADDRESS_LIFE_MS);
    savePageRequest(store, key);
  });
  try {
    const answer = await act();
    store.attempt(() => savePageRequest(store, key, JSON.stringify(answer)));
    return answer;
  } catch (thrown) {
    // A request that was refused did nothing, so it may be tried again.
    store.attempt(() => removePageRequest(store, key));
    throw thrown;
  }
}
