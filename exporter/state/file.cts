// The record as plain JSON, for the commands that cannot wait for a schema library to load.
import fs from 'node:fs';
import type { Profile, RecordData } from './schema.js';

export const FORMAT = 2;

/** A pipe would never answer. */
export function textIfReadable(path: string): string | undefined {
  try {
    return fs.statSync(path).isFile() ? fs.readFileSync(path, 'utf8') : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined for anything but a record of this format. */
export function peek(path: string, claudeDir: string): { data: RecordData; profile?: Profile } | undefined {
  try {
    const data = JSON.parse(textIfReadable(path) ?? '') as RecordData;
    const profile = data.profiles.find((one) => one.claudeDir === claudeDir);
    const entries = profile ? [...profile.shown, ...(profile.verdict?.alerts ?? [])] : [];
    const isWhole = entries.every(({ alert }) => typeof alert === 'string');
    return (data.version as number) === FORMAT && isWhole ? { data, profile } : undefined;
  } catch {
    return undefined;
  }
}

/** Call it under the record's lock. Gives the text that it wrote. */
export function writeRecord(path: string, data: RecordData): string {
  const text = `${JSON.stringify(data)}\n`;
  fs.rmSync(`${path}.tmp`, { force: true });
  fs.writeFileSync(`${path}.tmp`, text, { mode: 0o600, flag: 'wx' });
  fs.renameSync(`${path}.tmp`, path);
  return text;
}
