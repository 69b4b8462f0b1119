// SQLite's own check of a database. Run as a program, it checks the file that it is given, and prints the result.
import { fileURLToPath } from 'node:url';
import { DamagedError } from '../../base/errors.js';
import { listsFrom, query } from './sqlite.js';

const TABLES = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0";
const SHARED_PAGES = 'SELECT rootpage FROM sqlite_schema WHERE rootpage > 0 GROUP BY 1 HAVING count(*) > 1';
/** A value that breaks a constraint stops no write. */
const HARMLESS = /^(ok$|NULL value in|CHECK constraint|(NUMERIC|TEXT) value in)/;

/** Table by table, which keeps each read short. The check of `sqlite_schema` covers the free pages. */
export async function isWhole(path: string, depth: 'quick' | 'integrity'): Promise<boolean> {
  const list = async (sql: string, ...values: string[]) =>
    (await query(path, (file) => listsFrom<[string]>(file, sql, ...values))).flat();
  try {
    for (const table of ['sqlite_schema', ...(await list(TABLES))]) {
      const findings = await list(`SELECT * FROM pragma_${depth}_check(?)`, table);
      if (!findings.every((finding) => HARMLESS.test(finding))) return false;
    }
    return (await list(SHARED_PAGES)).length === 0;
  } catch (error) {
    if (error instanceof DamagedError) return false;
    throw error;
  }
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  console.log(await isWhole(process.argv[2] ?? '', 'quick'));
