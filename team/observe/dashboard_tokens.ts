/**
 * The tokens in the dashboard's addresses. Members can read the user's files, and the page can
 * approve their commands, so only a token's hash is stored.
 */
import { LmctlError } from "../error.ts";
import { type Caller, isOperator, senderOf } from "../programs/runtime/mod.ts";
import { addTokenHash, hasTokenHash, removeTokenHashes } from "../base/store/mod.ts";
import { sha256 } from "../sha256.ts";

/** How long an address works. */
export const ADDRESS_LIFE_MS = 30 * 24 * 60 * 60 * 1000;

/** Makes a token. With `revoke` it is the only one from now on, and `revoked` counts the others. */
export async function issueToken(
  caller: Caller,
  { revoke = false } = {},
): Promise<{ token: string; expiresAt: number; revoked: number }> {
  if (!isOperator(caller) || senderOf(caller)) {
    throw new LmctlError("access_denied", "Only a person can get the dashboard's address");
  }
  const { store } = caller.runtime;
  const token = crypto.getRandomValues(new Uint8Array(24)).toHex();
  const hash = await sha256(token);
  const expiresAt = Date.now() + ADDRESS_LIFE_MS;
  return store.transaction(() => {
    removeTokenHashes(store, Date.now());
    const revoked = revoke ? removeTokenHashes(store, Number.MAX_SAFE_INTEGER) : 0;
    addTokenHash(store, hash, expiresAt);
    return { token, expiresAt, revoked };
  });
}

/** Whether a token works now. Only hashes are compared, so the time taken gives no token away. */
export async function isValidToken(caller: Caller, token: string): Promise<boolean> {
  return hasTokenHash(caller.runtime.store, await sha256(token));
}
