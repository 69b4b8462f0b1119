import fs from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { RULES_FILE } from '../../exporter/commands/generate.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { asWords, runCli, startCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { eventually, scratchFile, scratchFolder, startServer } from '../support/scratch.js';
import { scrapeJob, startAlertmanager, startPrometheus } from '../support/stack.js';

const SHORT_WINDOWS = `
rules: { interval: 1s, pending: 1s }
alerts:
  ClaudeMemBackfillStalled: { for: 12s }
  ClaudeMemRowsStranded: { for: 12s }
  ClaudeMemDiskReclaimable: { size: 500kB }
`;

const EXPECTED = [
  /^scope NotEnabledGlobally: On laptop: claude-mem is not on at user scope.* Fix: .*\/plugin install claude-mem/,
  /^index IndexEmpty: On laptop: 0 of 47498 observation rows .* Fix: .*npx claude-mem@latest install/,
  /^routing RoutingIneffective: On laptop: 342 of 13382 observations \(2\.6%\).* claude-sonnet-4-6 .* Fix: .*CLAUDE_MEM_MODEL/,
  /^version VersionFaulty: On laptop: Version 13\.9\.2 .* Fix: .*npx claude-mem@latest install/,
  /^backfill BackfillStalled: On laptop: 2104 of 7000 summary rows .* Fix: .*npx claude-mem restart/,
  /^backfill BackfillStalled: On laptop: 5482 of 13000 prompt rows/,
  /^backfill RowsStranded: On laptop: 4832 of 9015 rows in billing .* Fix: .*npx claude-mem stop && rm -f ~\/.claude-mem\/chroma-sync-state.json/,
  /^backfill RowsStranded: On laptop: 50 of 205 rows in dotfiles/,
  /^disk DiskReclaimable: On laptop: 1\.\d+MB of [\d.]+MB is dead weight.* Fix: `find /,
];

function repair(machine) {
  machine.installPlugin('13.15.0', 'user', Date.now());
  machine.health.version = '13.15.0';
  machine.writeSettings({ CLAUDE_MEM_MODEL: 'haiku' });
  for (const [kind, table] of [
    ['observation', 'observations'],
    ['summary', 'session_summaries'],
    ['prompt', 'user_prompts'],
  ]) {
    machine.indexRows(
      kind,
      'storefront',
      machine.inStore((store) => store.prepare(`SELECT id FROM ${table}`).pluck().all()),
    );
  }
  for (const folder of ['logs', 'backups']) fs.rmSync(join(machine.dataDir, folder), { recursive: true });
}

test('all six failures reach a webhook through real programs, and so do their resolutions', async () => {
  const machine = await Machine.audited();
  const out = scratchFolder();
  const flags = asWords({ ...machine.flags, 'config.file': scratchFile('config.yml', SHORT_WINDOWS) });
  await runCli(['generate', '--out', out, ...flags]);
  const exporter = await startCli(flags, { HOME: machine.home });

  const received = { firing: new Map(), resolved: new Map() };
  const webhook = await startServer(async (request, response) => {
    for (const { status, fingerprint, labels, annotations } of (await json(request)).alerts) {
      const text = `${labels.failure} ${labels.alertname.replace('ClaudeMem', '')}: ${annotations.description}`;
      if (!received[status].has(fingerprint)) received[status].set(fingerprint, text);
    }
    response.end();
  });
  const shipped = parse(fs.readFileSync(join(PACKAGE_ROOT, 'deploy/alertmanager/alertmanager.yml'), 'utf8'));
  const alertmanager = await startAlertmanager({
    ...shipped,
    route: { ...shipped.route, group_wait: '5s', group_interval: '1s' },
    receivers: [{ name: 'me', webhook_configs: [{ url: webhook.url }] }],
  });
  await startPrometheus(
    {
      rule_files: [join(out, RULES_FILE)],
      alerting: { alertmanagers: [{ static_configs: [{ targets: [alertmanager.address] }] }] },
      scrape_configs: [scrapeJob(exporter.url, { scrape_interval: '5s', scrape_timeout: '5s' })],
    },
    { words: ['--rules.alert.resend-delay=5s'] },
  );

  await eventually(
    () =>
      expect([...received.firing.values()]).toEqual(
        expect.arrayContaining(EXPECTED.map((text) => expect.stringMatching(text))),
      ),
    100_000,
  );
  // What the causes above explain was held back.
  expect([received.firing.size, received.resolved.size]).toEqual([EXPECTED.length, 0]);
  const fired = [...received.firing.keys()];

  repair(machine);
  await eventually(
    () => expect([...received.resolved.keys()]).toEqual(expect.arrayContaining(fired)),
    100_000,
  );
  expect((await runCli(['check', ...flags], { HOME: machine.home })).code).toBe(0);
});
