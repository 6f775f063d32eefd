import { DatabaseSync, type StatementResultingChanges, type StatementSync } from "node:sqlite";
import { ifExists, LmctlError, reasonOf } from "../error.ts";
import { FileLock } from "../locks/mod.ts";
import { homeFolder, homePath } from "../platform/mod.ts";
import { MIGRATIONS } from "./schema.ts";

/** A value for a `?` in a statement. Undefined is stored as NULL, and a boolean as 0 or 1. */
export type Parameter = string | number | boolean | null | undefined;

/** The SQLite database in `LMCTL_HOME`. Its failures are errors that name the file. */
export class Store {
  readonly path: string = homePath("teams.db");
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();
  #inTransaction = false;
  /** Rows that this connection changed, of which SQLite's `data_version` says nothing. */
  #changes = 0;

  /** Opens the store, creating or migrating it if need be. */
  constructor() {
    homeFolder();
    this.#db = this.#guard(() => new DatabaseSync(this.path));
    // In WAL mode, NORMAL loses nothing to a killed process and can't be corrupted by a power cut.
    this.#exec("PRAGMA busy_timeout = 30000; PRAGMA synchronous = NORMAL");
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
    this.#exec("BEGIN IMMEDIATE");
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

  /** A value that differs after any process has changed the store. */
  revision(): string {
    const others = this.get<{ data_version: number }>("PRAGMA data_version")?.data_version;
    return `${others}.${this.#changes}`;
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }

  #migrate(): void {
    // The switch to WAL doesn't wait for the busy timeout, so first openers take turns.
    using _lock = FileLock.onFolder(homeFolder("locks"));
    // The folder may be another program's, and open to others. The log files copy this mode.
    this.#guard(() => Deno.chmodSync(this.path, 0o600));
    // Only an empty file takes this setting. It lets `prune` give space back in short steps.
    this.#exec("PRAGMA auto_vacuum = INCREMENTAL");
    this.#exec("PRAGMA journal_mode = WAL");
    this.transaction(() => {
      for (const step of MIGRATIONS.slice(this.version())) this.#exec(step);
      this.#exec(`PRAGMA user_version = ${MIGRATIONS.length}`);
    });
  }

  #change(sql: string, parameters: Parameter[]): StatementResultingChanges {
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
      throw new LmctlError("storage", `Cannot use the store ${this.path}: ${reasonOf(thrown)}`);
    }
  }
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
    const value = row[column];
    if (typeof value !== "string" || !value.includes("\uffff")) continue;
    row[column] = value.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff");
  }
  return row;
}
