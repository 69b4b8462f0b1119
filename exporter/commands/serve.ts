import http from 'node:http';
import { PendingError } from '../base/errors.js';
import type { Config } from './config/config.js';
import { budgetFor, createApp } from '../web/app.js';
import { basicAuth } from '../web/basic-auth.js';
import { isLoopback, listen } from '../web/listen.js';
import { readWebConfig } from '../web/web-config.js';
import type { Snapshot } from '../judge/snapshot.js';
import { type Context, createMonitor } from './monitor.js';
import { jsonReport } from './check-json.js';
import { createNotifier } from './notify.js';
import { MINUTE, SECOND, hasElapsed } from '../base/time.js';
import { VERSION } from '../base/package.js';
import { httpOrigin } from '../sources/host/http-client.js';

/** Without a Prometheus, these scans keep `status` fresh and tell time awake from sleep. */
const OWN_SCAN_INTERVAL = 4 * MINUTE;

export async function serve(config: Config, context: Context): Promise<{ url: string; server: http.Server }> {
  const { log, clock } = context;
  const { tls, users } = readWebConfig(config.web.configFile);
  const monitor = createMonitor(config, context);
  const notify = createNotifier(config, monitor, context);
  let retry: NodeJS.Timeout | undefined;
  async function snapshot(budget = budgetFor()): Promise<Snapshot> {
    const taken = await monitor.snapshot(budget);
    // A source that has yet to answer is no verdict for `status`, so it is asked again shortly.
    clearTimeout(retry);
    const isPending = [...taken.errors.values()].some((error) => error instanceof PendingError);
    if (isPending) retry = setTimeout(() => void snapshot(), SECOND).unref();
    else monitor.record.saveIfDue();
    void notify?.(taken);
    return taken;
  }
  const app = createApp(
    config,
    { snapshot, places: monitor.places, asJson: async (taken) => jsonReport(await taken.report()) },
    log,
    users.size > 0 ? basicAuth(users) : undefined,
  );
  const server = tls ? (await import('node:https')).createServer(tls, app) : http.createServer(app);
  for (const { what, where, foundBy } of monitor.places())
    log('info', 'watching', { what, where, found_by: foundBy });

  const address = await listen(server, config.web.listenAddress);
  const url = httpOrigin(tls ? 'https' : 'http', address.address, address.port);

  if (!isLoopback(address) && !(tls && users.size > 0)) {
    log(
      'warn',
      'listening beyond loopback without both TLS and a password: others can read project names and paths',
      {
        fix: 'Set --web.config.file.',
      },
    );
  }
  log('info', 'listening', { url: `${url}${config.web.telemetryPath}`, version: VERSION });
  // A first scan now puts any failing source in the log before Prometheus comes.
  void snapshot();
  const timer = setInterval(() => {
    if (hasElapsed(monitor.record.now, clock(), OWN_SCAN_INTERVAL)) void snapshot();
  }, MINUTE).unref();
  server.once('close', () => {
    clearInterval(timer);
    clearTimeout(retry);
    monitor.record.save();
  });
  return { url, server };
}
