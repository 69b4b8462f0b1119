#!/usr/bin/env node
import './base/node-version.js';
import { RECORD_HINT, isFreshAndWell, readLastVerdict } from './sources/record/last-verdict.js';

const words = process.argv.slice(2);
// A session waits for the hook, and loading even the settings would double its time.
const [command, hint = ''] = words;
const isHinted = command === 'hook' && hint.startsWith(RECORD_HINT);
if (isHinted) words.splice(1, 1);
if (!isHinted || !isFreshAndWell(readLastVerdict(hint.slice(RECORD_HINT.length)))) {
  const { start } = await import('./commands/start.js');
  await start(words, import.meta.url);
}
