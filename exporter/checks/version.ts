import { registry } from '../collectors/registry.js';
import { version } from '../collectors/version.js';
import { count, duration } from '../base/values.js';
import { ownMetrics } from '../collectors/scraper.js';
import { DAY, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { days, labelOf, number } from './figures.js';
import { age, seconds } from '../metrics/over-time.js';
import { UPGRADE } from './repairs.js';

const versionFrom = (source: string) => select(version.metrics.info, { source }).maxBy('version');
const current = labelOf(
  versionFrom('running').or(versionFrom('installed').unless(versionFrom('running').maxBy())),
  'version',
);
const NO_VERSION = 'the worker is stopped, and Claude Code has no record of the version';
const faulty = select(version.metrics.faulty);
const latest = select(registry.metrics.latest);
const behind = select(registry.metrics.releasesBehind);
const behindFor = age(select(registry.metrics.behindSince));

const versionBehind = defineAlert(
  {
    name: 'ClaudeMemVersionBehind',
    failure: 'version',
    severity: 'warning',
    summary: 'claude-mem is well behind its latest release.',
  },
  { age: [duration, 30 * DAY], releases: [count, 10], age_with_releases: [duration, 21 * DAY] },
  (limit) => ({
    firesWhen:
      `the install is ${exactDuration(limit.age)} behind, or ${limit.releases} releases and ${exactDuration(limit.age_with_releases)}; ` +
      `or ${limit.releases} releases alone where the registry gives no dates`,
    when: behind
      .above(0)
      .and(behindFor.atLeast(seconds(limit.age)))
      .or(behind.atLeast(limit.releases).unless(behindFor.below(seconds(limit.age_with_releases)))),
    undecided: { where: latest.unless(behind), because: NO_VERSION },
    describe: ({ figure }) =>
      `Version ${figure('version', current)} is behind ${figure('latest', labelOf(latest, 'version'))} ` +
      `(releases: ${figure('releases', number(behind))}, days: ${figure('days', days(behindFor))}).`,
    fix: () => `Run ${UPGRADE}.`,
  }),
);

const versionFaulty = defineAlert(
  {
    name: 'ClaudeMemVersionFaulty',
    failure: 'version',
    severity: 'critical',
    summary: 'This claude-mem release is known to be broken.',
  },
  {},
  () => ({
    firesWhen: 'the release is known to be broken',
    when: faulty.is(1),
    undecided: {
      where: select(ownMetrics.success, { collector: version.name }).unless(faulty),
      because: NO_VERSION,
    },
    describe: ({ figure }) =>
      `Version ${figure('version', current)} shipped without a file it needs, and indexes no observation.`,
    fix: () => `Run ${UPGRADE}.`,
  }),
);

export const versionAlerts = [versionBehind, versionFaulty];
