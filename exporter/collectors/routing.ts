import { optional } from '../base/async.js';
import { gauge } from '../metrics/metric.js';
import { OTHER } from '../metrics/projects.js';
import type { ModelUse } from '../sources/claude-mem/store/summary.js';
import type { Collector } from './collector.js';

const MOST_MODELS = 20;

const metrics = {
  modelObservations: gauge(
    'model_observations_7d',
    'Observations of the last 7 days, by the model that wrote them.',
    ['model'],
  ),
  modelShare: gauge('model_share_ratio', "A model's share of the last 7 days' observations.", ['model']),
  tierObservations: gauge(
    'routing_tier_observations_7d',
    "This device's observations of the last 7 days that name a model, by its family's tier: simple, default or other.",
    ['tier'],
  ),
  tierShare: gauge(
    'routing_tier_share_ratio',
    "A tier's share of those observations; 0 where there are none.",
    ['tier'],
  ),
  expected: gauge('routing_expected', '1 where routing could choose a different model from the default.'),
  info: gauge('routing_info', 'The provider in effect and its configured models.', [
    'provider',
    'default_model',
    'simple_model',
    'summary_model',
  ]),
};

/** Settings and rows name a model by alias or by full id: `haiku` and `claude-haiku-4-5` are one family. */
const familyOf = (model: string) => /haiku|sonnet|opus/.exec(model.toLowerCase())?.[0] ?? model.toLowerCase();

function largestModels(uses: ModelUse[]): Map<string, number> {
  const ranked = uses.toSorted((a, b) => b.all - a.all || (a.model < b.model ? -1 : 1));
  const named = ranked.length > MOST_MODELS ? MOST_MODELS - 1 : MOST_MODELS;
  const counts = new Map<string, number>();
  ranked.forEach(({ model, all }, place) => {
    const label = place < named ? model || 'unknown' : OTHER;
    counts.set(label, (counts.get(label) ?? 0) + all);
  });
  return counts;
}

const shareOf = (count: number, counts: Iterable<number>) =>
  count / ([...counts].reduce((a, b) => a + b, 0) || 1);

export const routing: Collector<typeof metrics> = {
  name: 'routing',
  reads: 'the model of each recent observation, and the tier settings',
  metrics,
  async collect(facts, reading) {
    const settings = facts.settings();
    const [{ recentModels }, worker] = await Promise.all([facts.store(), optional(facts.worker)]);
    // A provider without a key falls back to Claude, which only the worker knows.
    const provider = worker?.provider ?? settings.provider;
    const defaultModel = provider === 'claude' ? settings.defaultModel : settings.providerModel(provider);
    const { simpleModel, summaryModel, isRoutingOn } = settings;

    const models = largestModels(recentModels);
    for (const [model, count] of models) {
      reading.set(metrics.modelObservations, count, { model });
      reading.set(metrics.modelShare, shareOf(count, models.values()), { model });
    }

    const tiers = { simple: 0, default: 0, other: 0 };
    for (const { model, local } of recentModels.filter((use) => use.model !== '')) {
      if (familyOf(model) === familyOf(defaultModel)) tiers.default += local;
      else tiers[familyOf(model) === familyOf(simpleModel) ? 'simple' : 'other'] += local;
    }
    for (const [tier, count] of Object.entries(tiers)) {
      reading.set(metrics.tierObservations, count, { tier });
      reading.set(metrics.tierShare, shareOf(count, Object.values(tiers)), { tier });
    }

    const hasOwnModel = simpleModel !== '' && familyOf(simpleModel) !== familyOf(defaultModel);
    reading.set(metrics.expected, provider === 'claude' && isRoutingOn && hasOwnModel);
    reading.set(metrics.info, 1, {
      provider,
      default_model: defaultModel,
      simple_model: simpleModel,
      summary_model: summaryModel,
    });
  },
};
