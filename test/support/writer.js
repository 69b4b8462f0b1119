// A rollback-journal writer with no busy timeout, as claude-mem 13.9.3 is. Each commit adds one row of each kind.
import { setTimeout as sleep } from 'node:timers/promises';
import { openDatabase } from '../../dist/exporter/base/sqlite-driver.js';

const store = openDatabase(process.argv[2], { timeout: 0 });
const commit = store.transaction(() =>
  store.exec(`
    INSERT INTO observations (project, narrative, created_at_epoch) VALUES ('busy', hex(randomblob(3000)), 1);
    INSERT INTO session_summaries (project, learned, created_at_epoch) VALUES ('busy', hex(randomblob(3000)), 1);`),
);
const counts = { written: 0, refused: 0 };

process.on('SIGTERM', () => {
  console.log(JSON.stringify(counts));
  process.exit();
});

// A pause after each commit, not a fixed rate: on a slow disk that would leave no moment to read in.
for (; ; await sleep(5)) {
  try {
    commit();
    counts.written++;
  } catch {
    counts.refused++;
  }
}
