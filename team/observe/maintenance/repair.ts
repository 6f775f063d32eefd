import { ifExists, LmctlError } from "../../error.ts";
import { isAlive } from "../../base/locks/mod.ts";
import { homePath } from "../../base/platform/mod.ts";
import {
  checkStore,
  rebuildStore,
  type Repair,
  type Restore,
  restoreCopy,
  Store,
  StoreError,
} from "../../base/store/mod.ts";

/** Rebuilds the store if it is damaged. A sound one is left as it is, and gives nothing. */
export function repairStore(): Repair | undefined {
  if (!isDamaged()) return undefined;
  refuseWhileInUse("repair");
  return rebuildStore();
}

/** Puts back the store from before the last upgrade, for an earlier lmctl. */
export function restoreStore(): Restore {
  refuseWhileInUse("restore");
  return restoreCopy();
}

function refuseWhileInUse(verb: string): void {
  const owners = ifExists(() => [...Deno.readDirSync(homePath("live"))]) ?? [];
  if (owners.some(({ name }) => isAlive(name))) {
    throw new LmctlError("busy", `Cannot ${verb} the store: other lmctl processes are using it`, {
      hint: "end them first, `lmctl serve` included",
    });
  }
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
