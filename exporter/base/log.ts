import { forTerminal } from './text.js';

export const LOG_LEVELS = ['debug', 'info', 'warn', 'error'] as const;
export const LOG_FORMATS = ['logfmt', 'json'] as const;

type Level = (typeof LOG_LEVELS)[number];
type Fields = Record<string, string | number>;
export type Log = (level: Level, message: string, fields?: Fields) => void;

export interface LogOptions {
  level: Level;
  format: (typeof LOG_FORMATS)[number];
}

export const writeError = (text: string): void => void process.stderr.write(forTerminal(text));

function logfmt(fields: Fields): string {
  const quoted = (value: string) => (/^[\w./:@+-]+$/.test(value) ? value : JSON.stringify(value));
  return Object.entries(fields)
    .map(([key, value]) => `${key}=${quoted(String(value))}`)
    .join(' ');
}

export function createLog({ level: least, format }: LogOptions): Log {
  return (level, message, fields) => {
    if (LOG_LEVELS.indexOf(level) < LOG_LEVELS.indexOf(least)) return;
    const entry = { time: new Date().toISOString(), level, msg: message, ...fields };
    writeError(`${format === 'json' ? JSON.stringify(entry) : logfmt(entry)}\n`);
  };
}
