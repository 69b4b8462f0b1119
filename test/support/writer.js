// A rollback-journal writer with no busy timeout, as claude-mem 13.9.3 is. Each commit adds one row of each kind.
import Database from 'better-sqlite3';

const store = new Database(process.argv[2], { timeout: 0 });
const commit = store.transaction(() =>
  store.exec(`
    INSERT INTO observations (project, narrative, created_at_epoch) VALUES ('busy', hex(randomblob(3000)), 1);
    INSERT INTO session_summaries (project, learned, created_at_epoch) VALUES ('busy', hex(randomblob(3000)), 1);`),
);
const counts = { written: 0, refused: 0 };

setInterval(() => {
  try {
    commit();
    counts.written++;
  } catch {
    counts.refused++;
  }
}, 5);

process.on('SIGTERM', () => {
  console.log(JSON.stringify(counts));
  process.exit();
});
