// Command lines can hold keys. They are matched in memory and never logged or exported.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { promisify } from 'node:util';
import { forEachYielding } from '../../async.js';
import { SourceError, errorCode } from '../../errors.js';
import { SECOND } from '../../time.js';
import { MIB } from '../files.js';

export interface ProcessEntry {
  pid: number;
  command: string;
  parent: number;
  /** Read on demand, since only claude-mem's own few are asked. */
  residentBytes: () => number;
  cwd: () => string | undefined;
}

export const cannotSee = (reason: string): SourceError =>
  new SourceError(
    `cannot see claude-mem's processes: ${reason}`,
    'Run the exporter on the host, outside any container or sandbox, or use --no-collector.process.',
  );

/** A process can end at any moment, and another user's is closed to us. */
function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const buffer = Buffer.allocUnsafe(8192);

function readProc(pid: string, file: string): string | undefined {
  return attempt(() => {
    const descriptor = fs.openSync(`/proc/${pid}/${file}`, 'r');
    try {
      return buffer.toString('utf8', 0, fs.readSync(descriptor, buffer));
    } finally {
      fs.closeSync(descriptor);
    }
  });
}

export async function listFromProc(): Promise<ProcessEntry[]> {
  const pids = attempt(() => fs.readdirSync('/proc').join(' '))
    ?.split(' ')
    .filter((name) => /^\d+$/.test(name));
  if (!pids?.length) throw cannotSee('/proc is not readable');
  const entries: ProcessEntry[] = [];
  await forEachYielding(pids, (pid) => {
    // Kernel threads and zombies have no command line.
    const command = readProc(pid, 'cmdline')?.replaceAll('\0', ' ').trim();
    const stat = command && readProc(pid, 'stat');
    if (!stat) return;
    entries.push({
      pid: Number(pid),
      command,
      parent: Number(stat.slice(stat.lastIndexOf(')')).split(' ', 3)[2]),
      residentBytes: () => Number(/^VmRSS:\s*(\d+)/m.exec(readProc(pid, 'status') ?? '')?.[1] ?? 0) * 1024,
      cwd: () => attempt(() => fs.readlinkSync(`/proc/${pid}/cwd`)),
    });
  });
  return entries;
}

export async function listFromPs(): Promise<ProcessEntry[]> {
  const columns = ['pid=', 'ppid=', 'rss=', 'args='].flatMap((column) => ['-o', column]);
  const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', ...columns], {
    timeout: 3 * SECOND,
    maxBuffer: 32 * MIB,
  }).catch((error: unknown) => {
    throw cannotSee(`ps failed (${errorCode(error)})`);
  });
  const entries = [...stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +(.*)$/gm)].map(
    ([, pid, parent, kibibytes, command = '']) => ({
      pid: Number(pid),
      command,
      parent: Number(parent),
      residentBytes: () => Number(kibibytes) * 1024,
      cwd: () => undefined,
    }),
  );
  if (entries.length === 0) throw cannotSee('ps listed nothing');
  return entries;
}
