import { exactDuration } from '../../base/time.js';
import { seenWithin } from '../../metrics/expression.js';
import { defineAlert, failing, notApplicable, unless } from '../alert.js';
import { startExporter } from '../repairs/exporter.js';
import { exporter } from '../series.js';

const seen = (window: number) => seenWithin(exporter.build, window).maxBy();

export const exporterUnseen = defineAlert({
  name: 'ClaudeMemExporterUnseen',
  severity: 'info',
  summary: 'A machine has not been scraped for days.',
  thresholds: { after: '5d', forget_after: '30d' },
  outcomes: ({ after, forget_after: more }, words) => [
    failing(
      [seen(after + more), `a machine was scraped within ${exactDuration(after + more)}`],
      unless([seen(after), `there has been no good scrape for ${words.after}`]),
    ),
    notApplicable([exporter.build, 'only Prometheus can tell']),
  ],
  describe: (_wording, { after }) =>
    `There has been no good scrape for ${exactDuration(after)}, so nothing is known about claude-mem there.`,
  repairs: [{ repair: startExporter }],
});
