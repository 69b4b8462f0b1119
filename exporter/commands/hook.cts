// What Claude Code runs as a session starts, and after each answer. It waits for both, so this loads next to nothing,
// and that as CommonJS: Node's loader for ES modules would add a third to its time.
// One check runs in the background. Its log says how far it has come: the pid, what it prints, and who was told of a crash.
import fs from 'node:fs';
import { homedir } from 'node:os';
import { peek, textIfReadable } from '../state/file.cjs';
import { stateFolder } from '../state/location.cjs';
import { type Checked, dueFaults } from '../state/shown.cjs';

const { env } = process;
const { O_WRONLY, O_CREAT, O_APPEND, O_NONBLOCK, O_NOFOLLOW } = fs.constants;
const home = homedir();

/** For the entry that has no second hook to speak from. */
const LONGEST_WAIT_MS = 2800;
const LONGEST_CHECK_MS = 10 * 60_000;
const APPEND_TO_PLAIN_FILE = O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK | O_NOFOLLOW;
/** The variables by which two sessions can mean different installs. */
const CHOOSES_INSTALL = /^(CLAUDE_CONFIG_DIR|CLAUDE_MEM_(DATA_DIR$|EXPORTER_)|XDG_CONFIG_HOME)/;

/** Loading `node:crypto` would take a tenth of the hook's time. */
const checksum = (text: string) => Buffer.from(text).reduce((sum, byte) => (sum * 131 + byte) % 2 ** 45, 0);

function isAlive(pid: number): boolean {
  try {
    // A process that has ended still has a pid until its parent asks for it, but no command line.
    process.kill(pid, 0);
    return textIfReadable(`/proc/${pid}/cmdline`) !== '';
  } catch {
    return false;
  }
}

function readLog(log: string) {
  const text = textIfReadable(log);
  if (text === undefined) return undefined;
  const [, pid = 0, startedAt = 0] = /^pid (\d+) at (\d+)$/m.exec(text)?.map(Number) ?? [];
  const isWithin = (limit: number, since: number) => Math.abs(Date.now() - since) < limit;
  const isBeginning = /(^|\nnext \d+\n)$/.test(text) && isWithin(LONGEST_WAIT_MS, fs.statSync(log).mtimeMs);
  const checked = /^\{"record":.*\}$/m.exec(text)?.[0];
  return {
    text,
    isRunning: isBeginning || (isWithin(LONGEST_CHECK_MS, startedAt) && isAlive(pid)),
    checked: checked === undefined ? undefined : (JSON.parse(checked) as Checked),
  };
}

function beginCheck(log: string, flags: string[]): void {
  const { text = '', isRunning = false } = readLog(log) ?? {};
  if (isRunning) return;
  const output = fs.openSync(log, APPEND_TO_PLAIN_FILE, 0o600);
  // Of the sessions that start together, the first to sign the log begins the check.
  const signature = `\nnext ${process.pid}\n`;
  fs.writeSync(output, signature);
  if (!textIfReadable(log)?.startsWith(text + signature)) return;
  if (text) fs.truncateSync(log);
  const args = [...process.execArgv, `${__dirname}/../main.js`, 'hook', 'check', '--background', ...flags];
  // Not in the session's folder, whose .npmrc may name another registry.
  const child = process.getBuiltinModule('node:child_process').spawn(process.execPath, args, {
    cwd: home,
    stdio: ['ignore', output, output],
    detached: true,
    windowsHide: true,
  });
  child.on('error', () => undefined).unref();
  fs.writeSync(output, `pid ${child.pid} at ${Date.now()}\n`);
}

async function tell(log: string, session: string, found = readLog(log)): Promise<string | undefined> {
  const { checked, text = '' } = found ?? {};
  if (checked) {
    const isDue = dueFaults(peek(checked.record, checked.profile)?.profile, session).length > 0;
    return isDue ? (await import('./hook-message.js')).showFaults(checked, session) : undefined;
  }
  if (!found || found.isRunning || text.includes(`\ntold ${session}\n`)) return undefined;
  fs.writeSync(fs.openSync(log, APPEND_TO_PLAIN_FILE, 0o600), `\ntold ${session}\n`);
  return (await import('./hook-message.js')).crashMessage(text, log);
}

/** A check that is too slow for this session is heard of in the next. */
async function checkAndTell(log: string, flags: string[]): Promise<string | undefined> {
  const last = readLog(log);
  beginCheck(log, flags);
  const isPending = (found = readLog(log)) => found?.isRunning && !found.checked;
  while (isPending() && performance.now() < LONGEST_WAIT_MS)
    await new Promise((resolve) => setTimeout(resolve, 20));
  return tell(log, String(performance.timeOrigin), isPending() ? last : readLog(log));
}

const sessionId = () =>
  env.CLAUDE_CODE_SESSION_ID ?? /"session_id":\s*"([^"]*)"/.exec(fs.readFileSync(0, 'utf8'))?.[1] ?? '';

async function hook(args: string[]): Promise<void> {
  if (env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') || env.CLAUDE_CODE_SESSION_ATTENDED === '0') return;
  // The entry of release 0.3 names a file in a flag that nothing needs.
  const flags = args.filter((arg) => !/^(start$|stop$|--last-verdict=)/.test(arg));
  const variables = Object.entries(env).filter(([name]) => CHOOSES_INSTALL.test(name));
  const folder = stateFolder(home, env, process.platform);
  const log = `${folder}/hook-${checksum([...flags, ...variables.sort()].join('\0'))}.log`;
  let message: string | undefined;
  try {
    if (args[0] !== 'stop') fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (args[0] === 'start') beginCheck(log, flags);
    else message = await (args[0] === 'stop' ? tell(log, sessionId()) : checkAndTell(log, flags));
  } catch (error) {
    const { code = 'a fault of its own' } = error as NodeJS.ErrnoException;
    if (args[0] !== 'stop')
      message = `claude-mem is not being watched: the hook cannot write in ${folder} (${code}).`;
  }
  // Claude Code shows this to the user, where plain text would go to the model.
  if (message) fs.writeSync(1, `${JSON.stringify({ systemMessage: message })}\n`);
}

void hook(process.argv.slice(3));
