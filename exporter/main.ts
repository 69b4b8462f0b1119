#!/usr/bin/env node
import './base/node-version.js';

const args = process.argv.slice(2);
const [command, action = ''] = args;
// A session waits for the hooks, and loading even the settings would double their time.
const needsParser = args.some((arg) => /^((un)?install|check|-h|--help|--config\.check)$/.test(arg));
if (command === 'hook' && /^(start|stop|--.*|)$/.test(action) && !needsParser) {
  await import('./commands/hook.cjs');
} else {
  await (await import('./commands/start.js')).start(args, import.meta.url);
}
