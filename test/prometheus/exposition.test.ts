import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Reading, gauge } from '../../exporter/metrics/metric.js';
import { renderSamples } from '../../exporter/prometheus/exposition.js';
import { parseScrape } from '../support/scrape.js';

const scrapes = fc.array(
  fc.uniqueArray(fc.tuple(fc.constantFrom('a', 'b', 'c"', 'd\n'), fc.nat(2)), { selector: ([name]) => name }),
  { minLength: 2 },
);

test('a scrape holds its own samples, whatever the scrapes before it held', async () => {
  const property = fc.asyncProperty(scrapes, async (all) => {
    const rows = gauge('rows', 'Rows.', ['project']);
    for (const counts of all) {
      const reading = new Reading();
      for (const [project, count] of counts) reading.set(rows, count, { project });
      const { samples } = parseScrape(String(await renderSamples(reading.finish().samples)));
      expect(samples.map(({ labels, value }) => [labels.project, value])).toEqual(counts);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
