import { counted } from '../base/text.js';
import { DAY, exactDuration } from '../base/time.js';
import { count, duration } from '../base/values.js';
import { registry } from '../collectors/registry.js';
import { ownMetrics } from '../collectors/scraper.js';
import { version } from '../collectors/version.js';
import { seconds, select } from '../metrics/expression.js';
import { type Failure, defineAlert } from './alert.js';
import { labelOf, small } from './figures.js';
import { upgrade } from './repairs/worker.js';

export const versionFrom = (source: string) => select(version.metrics.info, { source }).maxBy('version');
const current = labelOf(
  versionFrom('running').or(versionFrom('installed').unless(versionFrom('running').maxBy())),
  'version',
);
const NO_VERSION = 'the worker is stopped, and Claude Code has no record of the version';
const faulty = select(version.metrics.faulty);
const fault = select(version.metrics.fault);
const latest = select(registry.metrics.latest);
const behind = select(registry.metrics.releasesBehind);
const behindSince = select(registry.metrics.behindSince);

const versionBehind = defineAlert(
  {
    name: 'ClaudeMemVersionBehind',
    severity: 'warning',
    summary: 'claude-mem is well behind its latest release.',
    causedBy: ['ClaudeMemVersionFaulty'],
  },
  { age: [duration, 30 * DAY], releases: [count, 10], age_with_releases: [duration, 21 * DAY] },
  (limit) => ({
    firesWhen:
      `the install is ${exactDuration(limit.age)} behind, or ${limit.releases} releases and ${exactDuration(limit.age_with_releases)}; ` +
      `or ${limit.releases} releases alone where the registry gives no dates`,
    when: behind
      .above(0)
      .and(behindSince.age().atLeast(seconds(limit.age)))
      .or(behind.atLeast(limit.releases).unless(behindSince.age().below(seconds(limit.age_with_releases)))),
    unknown: { where: latest.unless(behind), because: NO_VERSION },
    since: behindSince,
    describe: ({ figure }) => `Releases behind the latest: ${figure('releases', small(behind))}.`,
    detail: ({ figure }) =>
      `It is on ${figure('version', current)}, and ${figure('latest', labelOf(latest, 'version'))} is out (days behind: ${figure('days', small(behindSince.age().over(seconds(DAY))))}).`,
    repairs: [{ repair: upgrade }],
  }),
);

const versionFaulty = defineAlert(
  {
    name: 'ClaudeMemVersionFaulty',
    severity: 'critical',
    summary: 'This claude-mem release is known to be broken.',
  },
  {},
  () => ({
    firesWhen: 'the release is known to be broken',
    when: faulty.is(1),
    unknown: {
      where: select(ownMetrics.success, { collector: version.name }).unless(faulty),
      because: NO_VERSION,
    },
    describe: ({ figure }) =>
      `Version ${figure('version', labelOf(fault, 'version'))} ${figure('fault', labelOf(fault, 'fault'))}.`,
    detail: ({ value }) => (value(behind) ? `It is ${counted(value(behind) ?? 0, 'release')} behind.` : ''),
    repairs: [{ repair: upgrade }],
  }),
);

export const versionFailure: Failure = {
  name: 'version',
  figures({ figure, value }) {
    const releases = value(behind);
    return (
      figure('version', current) + (releases === undefined ? '' : `, ${counted(releases, 'release')} behind`)
    );
  },
  alerts: [versionBehind, versionFaulty],
};
