import type { Environment } from './host.js';
import type { Transport } from './http-client.js';

/** The way through the proxy that npm would take, or undefined where none is set. */
export function proxyTransport(environment: Environment): Transport | undefined {
  const setting = (name: string) => environment[name] ?? environment[name.toUpperCase()];
  const httpProxy = setting('npm_config_proxy') ?? setting('http_proxy') ?? '';
  const httpsProxy = setting('npm_config_https_proxy') ?? setting('https_proxy') ?? '';
  if ((!httpProxy && !httpsProxy) || setting('no_proxy') === '*') return undefined;
  // No proxy can reach this machine's loopback.
  const noProxy = `localhost,127.0.0.1,[::1],${setting('no_proxy') ?? ''}`;
  return async (url, request, timeout) => {
    // Loaded only here, since it takes a tenth of the exporter's memory.
    const undici = await import('undici');
    const dispatcher = new undici.EnvHttpProxyAgent({ httpProxy, httpsProxy, noProxy });
    const signal = AbortSignal.timeout(timeout);
    // A request that waits for its tunnel does not heed the signal.
    signal.onabort = () => void dispatcher.destroy();
    return undici.request(url, { ...request, signal, dispatcher }).finally(() => signal.throwIfAborted());
  };
}
