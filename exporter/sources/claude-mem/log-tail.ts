// A few known phrases in the end of claude-mem's log. Its lines hold memory text, so only their times leave here.
import { join } from 'node:path';
import { perScan, untilChanged } from '../cache.js';
import { MIB, fileInputs, listFolder, readHead } from '../host/files.js';
import { readPidFile } from './worker-address.js';

const TAIL_BYTES = MIB / 8;

/** Each must begin before a line's first brace, where claude-mem puts what it quotes. */
const PHRASES = {
  spend_limit:
    'non-XML.*preview.*((spend|credit|usage|session|weekly|monthly|your) limit|limit (reached|exceeded))',
  refused_key:
    'non-XML.*preview="?(Not logged in|Invalid API key|Failed to authenticate)|paused on auth_invalid',
  discarded_answers: 'non-XML',
  missed_handoff: 'Live observer handoff unavailable',
  closed_keychain: 'keychain lookup failed',
  damaged_segment: 'Batch add failed.*hnsw',
  port_held: 'Port already in use',
};
type Phrase = keyof typeof PHRASES;

const LINE = new RegExp(
  `^\\[(?<time>[\\d :.-]{23})\\] (?:\\[[^\\]\\n]*\\] )+[^{\\n]{0,40}?(?:${Object.entries(PHRASES)
    .map(([name, pattern]) => `(?<${name}>${pattern})`)
    .join('|')})`,
  'gim',
);

const phrasesIn = untilChanged(fileInputs, (path: string): [Phrase, number][] => {
  const tail = readHead(path, TAIL_BYTES, { fromEnd: true })?.bytes.toString('latin1') ?? '';
  return [...tail.matchAll(LINE)].map(({ groups = {} }) => [
    Object.keys(PHRASES).find((name) => groups[name]) as Phrase,
    // With no zone, the time is taken as local, which it is.
    Date.parse(groups.time?.replace(' ', 'T') ?? ''),
  ]);
});

const logsIn = untilChanged(fileInputs, (folder: string) =>
  listFolder(folder)
    .flatMap(({ name }) => (/^claude-mem-[\d-]{10}\.log$/.test(name) ? name : []))
    .sort(),
);

/** Hooks write to the day's log, and a worker can go on writing to that of the day it started. */
export const readPhrases = perScan((scan): [Phrase, number][] => {
  const folder = join(scan.locations.dataDir, 'logs');
  const startDay = new Date(readPidFile(scan)?.startedAt ?? 0).toISOString().slice(0, 10);
  return logsIn(folder)
    .filter((name, place, all) => place >= all.length - 2 || name.includes(startDay))
    .flatMap((name) => phrasesIn(join(folder, name)));
});
