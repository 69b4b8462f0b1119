import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Reading, gauge } from '../../exporter/metrics/metric.js';
import { renderSamples } from '../../exporter/prometheus/exposition.js';
import { parseScrape } from '../support/scrape.js';

const scrape = fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c"', 'd\n'), fc.nat(2)), { maxLength: 3 });
const scrapes = fc.array(scrape, { minLength: 2, maxLength: 50, size: 'max' });

test('a scrape holds each of its own series once, whatever the scrapes before it held', async () => {
  const property = fc.asyncProperty(scrapes, async (all) => {
    const rows = gauge('rows', 'Rows.', ['project']);
    for (const counts of all) {
      const reading = new Reading();
      for (const [project, count] of counts) reading.set(rows, count, { project });
      const { samples } = parseScrape(String(await renderSamples(reading.finish().samples)));
      expect(samples.map(({ labels, value }) => [labels.project, value])).toEqual([...new Map(counts)]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
