// Loaded before an exporter. SIGUSR2 moves its clock on by a minute, and it reports each transcript or log that it opens.
import fs from 'node:fs';

const [now, open] = [Date.now, fs.openSync];
let ahead = 0;
Date.now = () => now() + ahead;
process.on('SIGUSR2', () => (ahead += 60_000));
fs.openSync = (path, ...more) => {
  if (/\.(jsonl|log)$/.test(path)) fs.writeSync(2, '\0');
  return open(path, ...more);
};
