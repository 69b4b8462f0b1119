import { exactDuration } from '../../base/time.js';
import { defineAlert, failing, notApplicable, unless } from '../alert.js';
import { startExporter } from '../repairs/exporter.js';
import { exporter } from '../series.js';
import { seen } from './failure.js';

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
