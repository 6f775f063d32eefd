import { ifExists, LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { homePath } from "../../base/platform/mod.ts";
import { checkStore, rebuildStore, type Repair, Store, StoreError } from "../../base/store/mod.ts";

/** Rebuilds the store if it is damaged. A sound one is left as it is, and gives nothing. */
export function repairStore(): Repair | undefined {
  if (!isDamaged()) return undefined;
  const owners = ifExists(() => [...Deno.readDirSync(homePath("live"))]) ?? [];
  if (owners.some(({ name }) => isAlive(name))) {
    throw new LmctlError("busy", "Cannot repair the store: other lmctl processes are using it", {
      hint: "end them first, `lmctl serve` included",
    });
  }
  return rebuildStore();
}

function isDamaged(): boolean {
  try {
    using store = Store.ifPresent();
    return store !== undefined && checkStore(store).integrity !== "ok";
  } catch (thrown) {
    if (thrown instanceof StoreError && thrown.isDamaged) return true;
    throw thrown;
  }
}
