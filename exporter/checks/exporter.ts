import { DAY, MINUTE, exactDuration } from '../base/time.js';
import { duration } from '../base/values.js';
import { ownMetrics } from '../collectors/scraper.js';
import { seenWithin, select } from '../metrics/expression.js';
import { type Failure, defineAlert } from './alert.js';
import { mendSource, startExporter } from './repairs/exporter.js';

export const collectorFailing = defineAlert(
  {
    name: 'ClaudeMemCollectorFailing',
    severity: 'warning',
    summary: 'The exporter cannot read one of its sources.',
    causedBy: ['ClaudeMemStoreDamaged', 'ClaudeMemWorkerNotStarting'],
  },
  { for: [duration, 30 * MINUTE] },
  (limit) => ({
    firesWhen: `a source has been unreadable for ${exactDuration(limit.for)}`,
    when: select(ownMetrics.success).is(0),
    pending: limit.for,
    describe: ({ label }) =>
      `The ${label('collector')} collector cannot read its source, so its alerts cannot fire.`,
    repairs: [{ repair: mendSource }],
  }),
);

const exporterUnseen = defineAlert(
  { name: 'ClaudeMemExporterUnseen', severity: 'info', summary: 'A machine has not been scraped for days.' },
  { after: [duration, 5 * DAY], forget_after: [duration, 30 * DAY] },
  (limit) => {
    const seen = (window: number) => seenWithin(select(ownMetrics.build), window).maxBy();
    const when = seen(limit.after + limit.forget_after).unless(seen(limit.after));
    return {
      firesWhen: `there has been no good scrape for ${exactDuration(limit.after)}`,
      when,
      applies: { where: when, otherwise: 'only Prometheus can tell' },
      describe: () =>
        `There has been no good scrape for ${exactDuration(limit.after)}, so nothing is known about claude-mem there.`,
      repairs: [{ repair: startExporter }],
    };
  },
);

export const exporterFailure: Failure = {
  name: 'exporter',
  figures: ({ value }) => `all ${value(select(ownMetrics.success).sumBy()) ?? 0} sources read`,
  alerts: [collectorFailing, exporterUnseen],
};
