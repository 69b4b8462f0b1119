import fs from 'node:fs';
import { dirname } from 'node:path';

export function writeFile(path, content, options) {
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, content, options);
}

export const writeScript = (path, body) => writeFile(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });

export const readJson = (path) => JSON.parse(fs.readFileSync(path, 'utf8'));

/** Sets top-level keys, and keeps the others. */
export function editJson(path, values) {
  const before = fs.existsSync(path) ? readJson(path) : {};
  writeFile(path, JSON.stringify({ ...before, ...values }, undefined, 2));
}
