import { z } from 'zod';
import { settle, unwrap } from '../../base/async.js';
import { SourceError, errorCode } from '../../base/errors.js';
import { DAY, HOUR, MINUTE, SECOND } from '../../base/time.js';
import { NEVER, inBackground, untilChanged } from '../cache.js';
import { MIB } from '../host/files.js';
import { type JsonResponse, loginHeader, originOf, publicUrl, requestJson } from '../host/http-client.js';
import { proxyTransport } from '../host/proxy.js';
import type { Scan } from '../scan.js';
import { isBefore, isStable, isVersion } from './releases.js';
import type { Environment } from '../host/host.js';

const REFRESH_INTERVAL = 6 * HOUR;
const ANSWER_LIFETIME = 7 * DAY;
const FIRST_RETRY = 5 * SECOND;
const SLOWEST_RETRY = 10 * MINUTE;
const MOST_REDIRECTS = 5;
const FIX = 'Check the network and proxy settings, set --registry.url, or use --no-collector.registry.';

const packument = z.object({
  'dist-tags': z.object({ latest: z.string().refine(isVersion) }),
  versions: z.record(z.string(), z.unknown()),
  time: z.record(z.string(), z.string().catch('')).catch({}),
});

async function fetchPackument(registry: string, environment: Environment): Promise<JsonResponse> {
  let url = new URL(`${publicUrl(registry)}/claude-mem`);
  try {
    for (let left = MOST_REDIRECTS; ; left--) {
      const response = await requestJson(url.href, {
        transport: proxyTransport(environment),
        timeout: 20 * SECOND,
        limit: 32 * MIB,
        // No login follows a redirect to another host.
        headers: url.origin === new URL(registry).origin ? loginHeader(registry) : {},
      });
      if (!response.redirectsTo || left === 0) return response;
      url = new URL(response.redirectsTo, url);
    }
  } catch (error) {
    throw new SourceError(`cannot reach the registry at ${originOf(registry)} (${errorCode(error)})`, FIX);
  }
}

/** `above` gives the stable releases above a version, up to `latest`. A mirror may give no dates. */
async function fetchReleases(registry: string, environment: Environment) {
  const { status, body } = await fetchPackument(registry, environment);
  const listing = packument.safeParse(body).data;
  if (status !== 200 || !listing) {
    throw new SourceError(
      `the registry at ${originOf(registry)} did not list claude-mem (HTTP ${status})`,
      FIX,
    );
  }
  const { latest } = listing['dist-tags'];
  const stable = [...new Set([...Object.keys(listing.versions), latest])]
    .filter((version) => isStable(version) && !isBefore(latest, version))
    .map((version) => ({ version, publishedAt: Date.parse(listing.time[version] ?? '') || undefined }));
  const above = (own: string) => stable.filter(({ version }) => isBefore(own, version));
  return { latest, above: untilChanged(NEVER, above) };
}

type Releases = Awaited<ReturnType<typeof fetchReleases>>;

const historyOf = untilChanged<{ failures: number; answer?: Releases; at: number }>(NEVER, () => ({
  failures: 0,
  at: 0,
}));

function usableAnswer(scan: Scan): Releases | undefined {
  const { answer, at } = historyOf(scan);
  return scan.now - at < ANSWER_LIFETIME ? answer : undefined;
}

const askRegistry = inBackground(
  {
    name: 'the registry',
    every: ({ ok }, scan) =>
      ok ? REFRESH_INTERVAL : Math.min(SLOWEST_RETRY, FIRST_RETRY * 2 ** (historyOf(scan).failures - 1)),
    wait: (scan) => (usableAnswer(scan) ? 0 : scan.budget.network),
  },
  async (scan) => {
    historyOf(scan).failures++;
    const answer = await fetchReleases(scan.options.registryUrl, scan.host.environment);
    Object.assign(historyOf(scan), { failures: 0, answer, at: scan.now });
    return answer;
  },
);

/** An earlier answer stands while the registry is out of reach. */
export async function readReleases(scan: Scan): Promise<Releases> {
  const outcome = await settle(() => askRegistry(scan));
  return usableAnswer(scan) ?? unwrap(outcome);
}
