import { DatabaseSync, type StatementResultingChanges, type StatementSync } from "node:sqlite";
import { ifExists, LmctlError, reasonOf } from "../../error.ts";
import { FileLock } from "../locks/mod.ts";
import { homeFolder, homePath } from "../platform/mod.ts";
import { sleep } from "../../time.ts";
import { MIGRATIONS } from "./schema.ts";

declare module "node:sqlite" {
  /** Deno 2.9.6 has this method, but its types don't. */
  interface StatementSync {
    setReturnArrays(enabled: boolean): void;
  }
}

/** A value for a `?` in a statement. Undefined is stored as NULL, and a boolean as 0 or 1. */
export type Parameter = string | number | boolean | null | undefined;

const REPAIR_HINT = "`lmctl diagnose --repair` sets it aside, and saves what can be read";
const PATIENCE_MS = 30_000;
const QUIET_WAIT_MS = 2000;
const POLL_MS = 50;
const BRIEF_MS = 20;
/** SQLite's words for a damaged file. It has no code of its own for the last of them. */
const DAMAGED = /malformed|not a database|unsupported file format/;
const LOCKED = /is locked$/;

/** A failure of SQLite, with what its callers need to tell apart. */
export class StoreError extends LmctlError {
  readonly isDamaged: boolean;
  readonly isLocked: boolean;

  constructor(path: string, reason: string) {
    const isDamaged = DAMAGED.test(reason);
    super("storage", `Cannot use the store ${path}: ${reason}`, {
      hint: isDamaged ? REPAIR_HINT : undefined,
    });
    this.isDamaged = isDamaged;
    this.isLocked = LOCKED.test(reason);
  }
}

/** The SQLite database in `LMCTL_HOME`. Its failures are errors that name the file. */
export class Store {
  readonly path: string = homePath("teams.db");
  readonly #db: DatabaseSync;
  /** Tells the file that was opened from another that has taken its place. */
  readonly #inode?: number | null;
  readonly #statements = new Map<string, StatementSync>();
  /** Hears, once, that another program has kept this process from writing for a while. */
  onLongWait?: (notice: string) => void;
  /** Whether a signal cut a wait short, and the store hasn't been free since. */
  #gaveUp = false;
  #isBrief = false;
  #inTransaction = false;
  /** Rows that this connection changed, of which SQLite's `data_version` says nothing. */
  #changes = 0;

  /** Opens the store, creating or migrating it if need be. */
  constructor() {
    homeFolder();
    this.#db = this.#guard(() => openDatabase(this.path));
    this.#inode = inodeOf(this.path);
    // In WAL mode, NORMAL loses nothing to a killed process and can't be corrupted by a power cut.
    this.#exec(`PRAGMA busy_timeout = ${PATIENCE_MS}; PRAGMA synchronous = NORMAL`);
    if (this.version() < MIGRATIONS.length) this.#migrate();
  }

  /** Opens the store only if there is one, for commands that must leave no trace. */
  static ifPresent(): Store | undefined {
    return ifExists(() => Deno.statSync(homePath("teams.db"))) && new Store();
  }

  /** The format version. One that this program doesn't know is refused. */
  version(): number {
    const version = this.get<{ user_version: number }>("PRAGMA user_version")?.user_version ?? 0;
    if (version <= MIGRATIONS.length) return version;
    throw new LmctlError(
      "storage",
      `${this.path} has format ${version}, newer than this lmctl's ${MIGRATIONS.length}`,
      { hint: "upgrade lmctl; the file was left as it is" },
    );
  }

  /** The rows of a query. The tables are STRICT, so `Row` only has to match the SQL. */
  all<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#guard(() => this.#prepare(sql).all(...parameters.map(bind)).map(unbind) as Row[]);
  }

  /** The same for thousands of wide rows, which Deno is slow to make. `all` can't have its query. */
  many<Row>(sql: string, ...parameters: Parameter[]): Row[] {
    return this.#guard(() => {
      const statement = this.#prepare(sql);
      statement.setReturnArrays(true);
      const names = statement.columns().map(({ name }) => name);
      // V8 copies an object from JSON quickly, but not one that has grown a field at a time.
      const blank = JSON.parse(JSON.stringify(Object.fromEntries(names.map((n) => [n, null]))));
      return statement.all(...parameters.map(bind)).map((values) => {
        const row = { ...blank };
        names.forEach((name, i) => values[i] !== null && (row[name] = unbound(values[i])));
        return row;
      });
    });
  }

  /** The first row of a query that gives at most a few. */
  get<Row>(sql: string, ...parameters: Parameter[]): Row | undefined {
    return this.all<Row>(sql, ...parameters)[0];
  }

  /** Runs a change, and gives the number of rows that it touched. */
  run(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#change(sql, parameters).changes);
  }

  /** Runs an INSERT, and gives the new row's id. */
  insert(sql: string, ...parameters: Parameter[]): number {
    return Number(this.#change(sql, parameters).lastInsertRowid);
  }

  /** Runs work, with no `await` in it, as the only writer. A nested call joins the outer one. */
  transaction<T>(work: () => T): T {
    if (this.#inTransaction) return work();
    this.#refuseIfGone();
    this.#exec("BEGIN IMMEDIATE");
    if (this.#gaveUp) this.#setPatience({ gaveUp: false });
    this.#inTransaction = true;
    try {
      const result = work();
      this.#exec("COMMIT");
      return result;
    } finally {
      this.#inTransaction = false;
      if (this.#db.isTransaction) this.#exec("ROLLBACK");
    }
  }

  /** Runs a transaction to see what it gives, and then undoes it. */
  rehearse<T>(work: () => T): T {
    return this.transaction(() => {
      this.#exec("SAVEPOINT rehearsal");
      const result = work();
      this.#exec("ROLLBACK TO rehearsal");
      return result;
    });
  }

  /**
   * Runs a transaction that must not break the work around it, and gives its failure instead of
   * throwing: a full disk is no reason to throw a paid turn away.
   */
  attempt(work: () => unknown): LmctlError | undefined {
    try {
      this.transaction(work);
    } catch (thrown) {
      if (thrown instanceof LmctlError && thrown.kind === "storage") return thrown;
      throw thrown;
    }
  }

  /**
   * Runs work whose writes can be made up for later, so they soon give up on another writer. While
   * a write waits, the whole process does, with its time limits and signals.
   */
  briefly<T>(work: () => T): T {
    if (this.#isBrief) return work();
    this.#setPatience({ isBrief: true });
    try {
      return work();
    } finally {
      this.#setPatience({ isBrief: false });
    }
  }

  /** Waits for other writers while timers and signals still work. A signal cuts a long wait short. */
  async whenWritable(signal: AbortSignal): Promise<void> {
    for (const quietUntil = Date.now() + QUIET_WAIT_MS; this.#isLocked();) {
      await sleep(POLL_MS);
      if (Date.now() < quietUntil) continue;
      // The writes that end the command must fail soon too.
      if (signal.aborted) return this.#setPatience({ gaveUp: true });
      this.onLongWait?.(`waiting for another program to unlock ${this.path}`);
      this.onLongWait = undefined;
    }
  }

  /** A value that differs after any process has changed the store. */
  revision(): string {
    this.#refuseIfGone();
    const others = this.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
    return `${others}.${this.#changes}`;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  #isLocked(): boolean {
    // Any other fault is for the write itself to report.
    const failure = this.briefly(() => this.attempt(() => {}));
    return failure instanceof StoreError && failure.isLocked;
  }

  #setPatience(
    { isBrief = this.#isBrief, gaveUp = this.#gaveUp }: Partial<
      Record<"isBrief" | "gaveUp", boolean>
    >,
  ): void {
    [this.#isBrief, this.#gaveUp] = [isBrief, gaveUp];
    this.#exec(`PRAGMA busy_timeout = ${isBrief || gaveUp ? BRIEF_MS : PATIENCE_MS}`);
  }

  #migrate(): void {
    // The switch to WAL doesn't wait for the busy timeout, so first openers take turns.
    using _lock = FileLock.onFolder(homeFolder("locks"));
    // The folder may be another program's, and open to others. The log files copy this mode.
    this.#guard(() => Deno.chmodSync(this.path, 0o600));
    this.#keepCopy();
    // Only an empty file takes this setting. It lets `prune` give space back in short steps.
    this.#exec("PRAGMA auto_vacuum = INCREMENTAL");
    this.#exec("PRAGMA journal_mode = WAL");
    this.transaction(() => {
      for (const step of MIGRATIONS.slice(this.version())) this.#exec(step);
      this.#exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  /** An earlier lmctl refuses a migrated store, so the copy is the way back to it. */
  #keepCopy(): void {
    const format = this.version();
    if (format === 0 || format === MIGRATIONS.length) return;
    const [copy, draft] = [`${this.path}.format-${format}`, `${this.path}.copying`];
    this.#guard(() => {
      // VACUUM INTO needs all permissions, and closing a second handle on the file would free its locks.
      Deno.writeFileSync(draft, this.#db.serialize(), { mode: 0o600 });
      Deno.renameSync(draft, copy);
    });
  }

  /** SQLite would go on using a deleted file, in which no other process could find anything. */
  #refuseIfGone(): void {
    if (this.#guard(() => inodeOf(this.path)) === this.#inode) return;
    throw new LmctlError(
      "storage",
      `Cannot use the store ${this.path}: it was deleted or replaced while this lmctl ran`,
      { hint: "run the command again, or start `lmctl serve` again, to use a new one" },
    );
  }

  #change(sql: string, parameters: Parameter[]): StatementResultingChanges {
    if (!this.#inTransaction) this.#refuseIfGone();
    const result = this.#guard(() => this.#prepare(sql).run(...parameters.map(bind)));
    this.#changes += Number(result.changes);
    return result;
  }

  #exec(sql: string): void {
    this.#guard(() => this.#db.exec(sql));
  }

  #prepare(sql: string): StatementSync {
    const statement = this.#statements.get(sql) ?? this.#db.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #guard<T>(work: () => T): T {
    try {
      return work();
    } catch (thrown) {
      throw new StoreError(this.path, reasonOf(thrown));
    }
  }
}

/** A new store must not share the log files of a deleted one, which a process may still have open. */
function openDatabase(path: string): DatabaseSync {
  if (inodeOf(path) !== undefined) return new DatabaseSync(path);
  using _lock = FileLock.onFolder(homeFolder("locks"));
  const logs = inodeOf(path) === undefined ? [`${path}-wal`, `${path}-shm`] : [];
  for (const log of logs) ifExists(() => Deno.removeSync(log));
  return new DatabaseSync(path);
}

function inodeOf(path: string): number | null | undefined {
  return ifExists(() => Deno.statSync(path).ino);
}

/**
 * Deno 2.9.6 reads a text only as far as its first NUL. So a NUL is stored as the noncharacter
 * U+FFFF and `0`, and U+FFFF itself as U+FFFF and `1`.
 */
function bind(parameter: Parameter): string | number | null {
  if (typeof parameter === "string") {
    return parameter.replaceAll("\uffff", "\uffff1").replaceAll("\0", "\uffff0");
  }
  return typeof parameter === "boolean" ? Number(parameter) : parameter ?? null;
}

function unbind(row: Record<string, unknown>): object {
  for (const column in row) {
    const value = unbound(row[column]);
    if (value !== row[column]) row[column] = value;
  }
  return row;
}

function unbound(value: unknown): unknown {
  if (typeof value !== "string" || !value.includes("\uffff")) return value;
  return value.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff");
}
