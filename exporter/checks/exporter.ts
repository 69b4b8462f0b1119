import { duration } from '../base/values.js';
import { ownMetrics } from '../collectors/scraper.js';
import { DAY, MINUTE, exactDuration } from '../base/time.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { seenWithin } from '../metrics/over-time.js';

export const collectorFailing = defineAlert(
  {
    name: 'ClaudeMemCollectorFailing',
    failure: 'exporter',
    severity: 'warning',
    summary: 'The exporter cannot read one of its sources.',
  },
  { for: [duration, 30 * MINUTE] },
  (limit) => ({
    firesWhen: `a source has been unreadable for ${exactDuration(limit.for)}`,
    when: select(ownMetrics.success).is(0),
    lasting: { duration: limit.for, ifUnproven: 'unknown' },
    describe: ({ label }) =>
      `The ${label('collector')} collector cannot read its source, so its alerts cannot fire.`,
    fix: () =>
      "Run `claude-mem-exporter check` on that machine, or open the exporter's page: both name the cause and what to do.",
  }),
);

const exporterUnseen = defineAlert(
  {
    name: 'ClaudeMemExporterUnseen',
    failure: 'exporter',
    severity: 'info',
    summary: 'A machine has not been scraped for days.',
  },
  { after: [duration, 5 * DAY], forget_after: [duration, 30 * DAY] },
  (limit) => {
    const seen = (window: number) => seenWithin(select(ownMetrics.build), window).maxBy();
    return {
      firesWhen: `there has been no good scrape for ${exactDuration(limit.after)}`,
      when: seen(limit.after + limit.forget_after).unless(seen(limit.after)),
      isAboutAbsence: true,
      describe: () =>
        `There has been no good scrape for ${exactDuration(limit.after)}, so nothing is known about claude-mem there.`,
      fix: () =>
        'If the machine is in use, start the exporter; `claude-mem-exporter service` keeps it running.',
    };
  },
);

export const exporterAlerts = [collectorFailing, exporterUnseen];
