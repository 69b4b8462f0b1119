import http from 'node:http';
import { PendingError, UsageError, attempt } from '../base/errors.js';
import { withStandIn } from '../base/private-text.js';
import { notify } from '../monitor/notify.js';
import { untilChanged } from '../sources/cache.js';
import { fileInputs } from '../sources/host/files.js';
import { usualConfigFile } from '../sources/locations.js';
import type { Config } from './config/config.js';
import { budgetFor, createApp } from '../web/app.js';
import { basicAuth } from '../web/basic-auth.js';
import { isLoopback, listen, onlyKnownHosts } from '../web/listen.js';
import { readWebConfig } from '../web/web-config.js';
import type { Snapshot } from '../monitor/snapshot.js';
import { type Context, Monitor } from '../monitor/monitor.js';
import { MINUTE, SECOND, hasElapsed } from '../base/time.js';
import { VERSION } from '../base/package.js';
import { httpOrigin } from '../sources/host/http-client.js';

/** Without a Prometheus, these scans keep `status` fresh and tell time awake from sleep. */
const OWN_SCAN_INTERVAL = 4 * MINUTE;

/** Prometheus keeps its connection from one scrape to the next, which spares each a handshake. */
const CONNECTIONS = { keepAliveTimeout: 6 * MINUTE };

/** `reread` gives the settings as they are now. All but the listener's take effect with no restart. */
export async function serve(config: Config, context: Context, reread?: () => Config) {
  const { log, clock, host } = context;
  const { tls, users } = readWebConfig(config.web.configFile);
  const monitor = new Monitor(config, context);
  const configFile = config.file ?? usualConfigFile(host.environment, host.home);
  let applied = config;
  function reload(isAsked = false): void {
    try {
      const fresh = reread?.() ?? applied;
      const isChanged = JSON.stringify(fresh) !== JSON.stringify(applied);
      if (isChanged) monitor.configure((applied = fresh));
      if (isChanged || isAsked) log('info', 'read the configuration again');
      monitor.configError = undefined;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (isAsked || monitor.configError !== error.message)
        log('error', 'the configuration is not valid, so the last one stays in use', {
          cause: monitor.render(withStandIn(error.message, '--config.check says why')),
        });
      monitor.configError = error.message;
    }
  }
  const reloadIfChanged = untilChanged<unknown, [string]>(
    (file) => attempt(fileInputs, file) ?? [NaN],
    () => reload(),
  );

  let retry: NodeJS.Timeout | undefined;
  async function snapshot(budget = budgetFor()): Promise<Snapshot> {
    reloadIfChanged(configFile);
    const taken = await monitor.snapshot(budget);
    // A source that has yet to answer is no verdict for `status`, so it is asked again shortly.
    clearTimeout(retry);
    const isPending = [...taken.errors.values()].some((error) => error instanceof PendingError);
    if (isPending) retry = setTimeout(() => void snapshot(), SECOND).unref();
    else monitor.state.saveIfDue();
    void notify(taken, monitor.options.projects);
    return taken;
  }
  const server = tls
    ? (await import('node:https')).createServer({ ...tls, ...CONNECTIONS })
    : http.createServer(CONNECTIONS);
  for (const [what, where, foundBy] of monitor.places())
    log('info', 'watching', { what, where, found_by: foundBy });

  const address = await listen(server, config.web.listenAddress);
  const guards = [
    ...(isLoopback(address) ? [onlyKnownHosts(config.web.allowedHosts ?? [])] : []),
    ...(users.size > 0 ? [basicAuth(users)] : []),
  ];
  server.on('request', createApp(monitor, snapshot, config.web, guards));
  const url = httpOrigin(tls ? 'https' : 'http', address.address, address.port);

  if (!isLoopback(address) && !(tls && users.size > 0)) {
    const risk = 'others can read project names and paths';
    log('warn', `listening beyond loopback without both TLS and a password: ${risk}`, {
      fix: 'Set --web.config.file.',
    });
  }
  log('info', 'listening', { url: `${url}${config.web.telemetryPath}`, version: VERSION });
  // A first scan now puts any failing source in the log before Prometheus comes.
  void snapshot();
  const timer = setInterval(() => {
    if (hasElapsed(monitor.state.now, clock(), OWN_SCAN_INTERVAL)) void snapshot();
  }, MINUTE).unref();
  server.once('close', () => {
    clearInterval(timer);
    clearTimeout(retry);
    monitor.state.save();
  });
  return { url, server, reload };
}
