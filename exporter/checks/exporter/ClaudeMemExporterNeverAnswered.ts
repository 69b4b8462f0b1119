import { BINDING, Expression } from '../../metrics/expression.js';
import { defineAlert, failing, lasting, notApplicable, unless } from '../alert.js';
import { startExporter } from '../repairs/exporter.js';
import { exporter } from '../series.js';
import { seen } from './failure.js';

/** Prometheus's own `up`, which no scrape holds. A job is ours by its name, or by another of its targets. */
const downTargets = (window: number) =>
  new Expression<never>({
    labels: [],
    metrics: [],
    binding: BINDING.or,
    grouping: 'mixed',
    print: () => `up{job=~"claude[-_]mem.*"} == 0 or up == 0 and on (job) ${seen(window).print()}`,
    evaluate: () => [],
  });

export const exporterNeverAnswered = defineAlert({
  name: 'ClaudeMemExporterNeverAnswered',
  severity: 'warning',
  summary: 'A target has never been scraped.',
  thresholds: { for: '15m', look_back: '35d' },
  outcomes: (limit, words) => [
    failing(
      [
        downTargets(limit.look_back),
        'a target is down, in a job whose name starts with `claude-mem` or that has scraped an exporter',
      ],
      unless([
        seen(limit.look_back),
        `Prometheus holds no good scrape of it from the last ${words.look_back}`,
      ]),
      lasting(limit.for),
    ),
    notApplicable([exporter.build, 'only Prometheus can tell']),
  ],
  describe: () =>
    "No scrape has succeeded, so claude-mem is not watched there. Prometheus's targets page gives the error.",
  repairs: [{ repair: startExporter }],
});
