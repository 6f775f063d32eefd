/** Replacing a damaged store with a new one that has all that can still be read. */
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { ifExists, onDisk } from "../../error.ts";
import { homePath } from "../platform/mod.ts";
import { Store } from "./store.ts";

/** What `diagnose --repair` did. */
export interface Repair {
  /** Where the damaged file is now. */
  setAside: string;
  /** How many rows were saved, for each table that has any. */
  saved: Record<string, number>;
  /** The tables of which some rows, or all, were lost. */
  lost: string[];
}

type Row = Record<string, SQLInputValue>;

/** The columns that name a member. A row whose member is lost can't be shown. */
const MEMBER_COLUMNS = ["member_id", "receiver_id", "sender_id", "for_id"];
/** How many missing rows in a row are looked for behind a damaged page. */
const LONGEST_GAP = 2000;

/** No other process may have the store open. */
export function rebuildStore(): Repair {
  const path = homePath("teams.db");
  const setAside = `${path}.damaged-${new Date().toISOString().replace(/\W/g, "")}`;
  return onDisk(`repair ${path}`, () => {
    for (const end of ["-wal", ""]) ifExists(() => Deno.renameSync(path + end, setAside + end));
    new Store()[Symbol.dispose]();
    using held = new DisposableStack();
    const damaged = held.use(new DatabaseSync(paddedCopy(setAside, held)));
    using fresh = new DatabaseSync(path);
    const tables = fresh.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").all()
      .map(({ name }) => String(name)).filter((name) => !name.startsWith("sqlite_"));
    const repair: Repair = { setAside, saved: {}, lost: [] };
    fresh.exec("BEGIN IMMEDIATE");
    const whole = new Set(tables.filter((table) => copyTable(damaged, fresh, table)));
    for (const table of tables) {
      if (removeOrphans(fresh, table) > 0 || !whole.has(table)) repair.lost.push(table);
      const rows = Number(fresh.prepare(`SELECT count(*) AS n FROM ${table}`).get()?.n);
      if (rows > 0) repair.saved[table] = rows;
    }
    fresh.exec("COMMIT");
    return repair;
  });
}

/** SQLite reads nothing of a file that is shorter than its header says, so a copy is filled up. */
function paddedCopy(path: string, held: DisposableStack): string {
  const copy = `${path}.reading`;
  for (const end of ["", "-wal", "-shm"]) {
    held.defer(() => ifExists(() => Deno.removeSync(copy + end)));
    ifExists(() => Deno.copyFileSync(path + end, copy + end));
  }
  using file = Deno.openSync(copy, { read: true, write: true });
  const header = new Uint8Array(100);
  file.readSync(header);
  const fields = new DataView(header.buffer);
  const statedBytes = fields.getUint16(16) * fields.getUint32(28);
  const isSqlite = new TextDecoder().decode(header).startsWith("SQLite format 3");
  if (isSqlite && statedBytes > file.statSync().size) file.truncateSync(statedBytes);
  return copy;
}

/** Copies the rows that can be read, and tells whether those were all. */
function copyTable(from: DatabaseSync, to: DatabaseSync, table: string): boolean {
  let whole = true;
  const copy = (sql: string, ...values: number[]): boolean => {
    let found = false;
    try {
      for (const row of from.prepare(sql).iterate(...values)) {
        found = true;
        whole = insert(to, table, row) && whole;
      }
    } catch (thrown) {
      // A store of an earlier format lacks the newer tables.
      whole &&= String(thrown).includes("no such table");
    }
    return found;
  };
  copy(`SELECT * FROM ${table} NOT INDEXED`);
  whole &&= isSound(from, table);
  if (whole || !hasIds(from, table)) return whole;
  // A scan ends at the first damaged page, but the rows behind it can still be found by their ids.
  const last = to.prepare(`SELECT max(id) AS id FROM ${table}`).get()?.id ?? 0;
  for (let id = Number(last) + 1, gap = 0; Number.isInteger(id) && gap < LONGEST_GAP; id++) {
    gap = copy(`SELECT * FROM ${table} WHERE id = ?`, id) ? 0 : gap + 1;
  }
  return false;
}

/** Gives false for a garbled row, which the table's types refuse. */
function insert(db: DatabaseSync, table: string, row: Row): boolean {
  const columns = Object.keys(row).map((column) => `"${column.replaceAll('"', '""')}"`);
  try {
    db.prepare(`REPLACE INTO ${table} (${columns}) VALUES (${columns.map(() => "?")})`)
      .run(...Object.values(row));
    return true;
  } catch {
    return false;
  }
}

function removeOrphans(db: DatabaseSync, table: string): number {
  return columnsOf(db, table).filter((column) => MEMBER_COLUMNS.includes(column))
    .map((column) =>
      `DELETE FROM ${table} WHERE ${column} NOT NULL AND ${column} NOT IN (SELECT id FROM members)`
    )
    .reduce((sum, sql) => sum + Number(db.prepare(sql).run().changes), 0);
}

/** A long text whose last pages are gone is read without an error. lmctl itself stores no NUL. */
function isSound(db: DatabaseSync, table: string): boolean {
  try {
    const texts = db.prepare("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT'").all(
      table,
    );
    return texts.every(({ name }) =>
      !db.prepare(`SELECT 1 FROM ${table} WHERE instr(CAST(${name} AS BLOB), x'00')`).get()
    );
  } catch {
    return false;
  }
}

function hasIds(db: DatabaseSync, table: string): boolean {
  try {
    return columnsOf(db, table).includes("id");
  } catch {
    return false;
  }
}

function columnsOf(db: DatabaseSync, table: string): string[] {
  return db.prepare("SELECT name FROM pragma_table_info(?)").all(table).map(({ name }) =>
    String(name)
  );
}

/** The store in `diagnose --json`. */
export interface StoreCheck {
  path: string;
  format: number;
  bytes: number;
  turns: number;
  messages: number;
  /** `ok`, or SQLite's first complaint. */
  integrity: string;
}

export function checkStore(store: Store): StoreCheck {
  const [counts] = store.all<Omit<StoreCheck, "path" | "format">>(
    `SELECT (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) AS bytes,
       (SELECT count(*) FROM turns) AS turns, (SELECT count(*) FROM messages) AS messages,
       (SELECT integrity_check FROM pragma_integrity_check LIMIT 1) AS integrity`,
  );
  return { path: store.path, format: store.version(), ...counts };
}
