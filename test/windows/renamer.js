// Replaces files as claude-mem does, by a rename that it does not retry, and prints how many were lost.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const [seconds, ...files] = process.argv.slice(2);
const contents = files.map((file) => fs.readFileSync(file));
const counts = { renamed: 0, lost: 0 };

console.error('started');
for (const end = performance.now() + seconds * 1000; performance.now() < end; await sleep(5)) {
  files.forEach((file, place) => {
    fs.writeFileSync(`${file}.tmp`, contents[place]);
    try {
      fs.renameSync(`${file}.tmp`, file);
      counts.renamed++;
    } catch {
      counts.lost++;
    }
  });
}
console.log(JSON.stringify(counts));
