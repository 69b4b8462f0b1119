// `--notify.url`. The URL is a secret, so no message here names it, nor quotes an error that might.
import fs from 'node:fs';
import { hostname } from 'node:os';
import { shared } from '../base/async.js';
import { attempt, errorCode } from '../base/errors.js';
import { PROGRAM } from '../base/package.js';
import { listed } from '../base/text.js';
import { MINUTE, SECOND } from '../base/time.js';
import { type Fault, faultsIn, hasEnded } from '../judge/faults.js';
import type { Snapshot } from '../judge/snapshot.js';
import type { Environment } from '../sources/host/host.js';
import { loginHeader, requestJson } from '../sources/host/http-client.js';
import { proxyTransport } from '../sources/host/proxy.js';
import { nameHider } from '../web/hidden-names.js';
import type { Config } from './config/config.js';
import type { Context, Monitor } from './monitor.js';

/** With the names of all others, this many stay within ntfy's 4,096 bytes. */
const MOST_DESCRIBED = 3;

function message(begun: Fault[], ended: string[], missed: string[]): string {
  const named = (words: string, names: string[]) => (names.length > 0 ? [`${words}: ${listed(names)}.`] : []);
  const others = begun.slice(MOST_DESCRIBED).map(({ name }) => name);
  return [
    `claude-mem on ${hostname()}`,
    ...begun
      .slice(0, MOST_DESCRIBED)
      .map((fault) => `${fault.severity}, ${fault.failure}: ${fault.describe()}`),
    ...named('Also failing', others),
    ...named('Resolved', ended),
    ...named('Came and went while no message got through', missed),
    ...(begun.length > 0 ? [`Run: ${PROGRAM} fix`] : []),
  ].join('\n');
}

/** Returns why the message was not taken, if it was not. */
async function post(url: string, text: string, environment: Environment): Promise<string | undefined> {
  try {
    const { status } = await requestJson(url, {
      post: text,
      headers: { 'content-type': 'text/plain; charset=utf-8', ...loginHeader(url) },
      transport: proxyTransport(environment),
      timeout: 5 * SECOND,
      limit: 0,
    });
    return status >= 200 && status < 300 ? undefined : `HTTP ${status}`;
  } catch (error) {
    return errorCode(error);
  }
}

/** `serve` and `check` can see one change at the same moment, and only one of them may send it. */
async function unlessLocked(lock: string, work: () => Promise<void>): Promise<void> {
  const release = () => attempt(() => fs.rmdirSync(lock));
  // A lock this old was left by a process that was killed.
  if (attempt(() => Math.abs(Date.now() - fs.statSync(lock).mtimeMs) > MINUTE)) release();
  try {
    fs.mkdirSync(lock);
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return;
  }
  await work().finally(release);
}

export function createNotifier(
  { notifyUrl, projects }: Config,
  { record, recordFile }: Monitor,
  { host, log }: Context,
) {
  if (!notifyUrl) return undefined;
  let lastCause: string | undefined;

  function changesIn(snapshot: Snapshot) {
    const { sent = [], unsent = [] } = recordFile.read().notified ?? {};
    const begun = faultsIn(snapshot, record).filter(({ name }) => !sent.includes(name));
    const over = (names: string[]) => names.filter((name) => hasEnded(name, snapshot));
    const [ended, missed] = [over(sent), over(unsent)];
    return [begun, ended, missed].flat().length > 0 ? { sent, unsent, begun, ended, missed } : undefined;
  }

  const send = async (snapshot: Snapshot) => {
    const changes = !(await snapshot.report()).isAbsent && changesIn(snapshot);
    if (!changes) return;
    const { sent, unsent, begun, ended, missed } = changes;
    const names = begun.map(({ name }) => name);
    const text = nameHider(snapshot.hiddenNames())(message(begun, ended, missed));
    const cause = await post(notifyUrl, text, host.environment);
    recordFile.write({
      notified: cause
        ? { sent, unsent: [...new Set([...unsent, ...names])] }
        : {
            sent: [...sent.filter((name) => !ended.includes(name)), ...names],
            unsent: unsent.filter((name) => ![...names, ...missed].includes(name)),
          },
    });
    if (cause && cause !== lastCause)
      log('warn', 'a message was not delivered, and will be sent again', {
        cause,
        fix: 'Check --notify.url and the network.',
      });
    lastCause = cause;
  };

  return shared(async (snapshot: Snapshot) => {
    if (changesIn(snapshot))
      await unlessLocked(`${recordFile.path}.sending`, () => send(snapshot.relabelled(projects)));
  });
}
