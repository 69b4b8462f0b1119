import { labelValue } from '../base/text.js';
import { OTHER } from './projects.js';

const MOST_MODELS = 20;

/** Adds up figures by the value that `model` takes for them: the largest keep their name. Zeros are left out. */
export function byModelLabel(figures: [model: string, value: number][]): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [model, value] of figures) {
    const label = labelValue(model) || 'unknown';
    if (value > 0) sums.set(label, (sums.get(label) ?? 0) + value);
  }
  const ranked = [...sums].sort(([a, first], [b, second]) => second - first || (a < b ? -1 : 1));
  if (ranked.length <= MOST_MODELS) return new Map(ranked);
  const rest = ranked.splice(MOST_MODELS - 1).reduce((sum, [, value]) => sum + value, 0);
  return new Map(ranked).set(OTHER, rest + (new Map(ranked).get(OTHER) ?? 0));
}
