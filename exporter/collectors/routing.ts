import { byModelLabel } from '../metrics/models.js';
import { readSettings } from '../sources/claude-mem/settings.js';
import { readWeek } from '../sources/claude-mem/store/week.js';
import { readProvider } from '../sources/claude-mem/worker.js';
import { type Collector, gauge } from './collector.js';

const metrics = {
  modelObservations: gauge('model_observations_7d', 'Observations, by model.', ['model']),
  modelShare: gauge('model_share_ratio', "A model's share of 7 days' observations.", ['model']),
  tierObservations: gauge(
    'routing_tier_observations_7d',
    'Local observations by tier: simple, default or other. Simple wins a tie.',
    ['tier'],
  ),
  tierShare: gauge('routing_tier_share_ratio', "A tier's share of 7 days' observations, or 0.", ['tier']),
  defaultTokenShare: gauge(
    'routing_default_token_share_ratio',
    "The default model's share of 7 days' tokens.",
  ),
  expected: gauge('routing_expected', '1 where routing could choose another model.'),
  info: gauge('routing_info', 'The provider in effect and its models.', [
    'provider',
    'default_model',
    'simple_model',
    'summary_model',
  ]),
};

/** Settings and rows name a model by alias or by full id: `haiku` and `claude-haiku-4-5` are one family. */
const familyOf = (model: string) => /haiku|sonnet|opus/.exec(model.toLowerCase())?.[0] ?? model.toLowerCase();

const shareOf = (count: number, counts: Iterable<number>) =>
  count / ([...counts].reduce((a, b) => a + b, 0) || 1);

export const routing: Collector<typeof metrics> = {
  name: 'routing',
  reads: 'the model of each recent observation, and the tier settings',
  metrics,
  async collect(scan, reading) {
    const settings = readSettings(scan);
    const [{ models: uses }, provider] = await Promise.all([readWeek(scan), readProvider(scan)]);
    const defaultModel = provider === 'claude' ? settings.defaultModel : settings.providerModel(provider);
    const { simpleModel, summaryModel, isRoutingOn } = settings;

    const models = byModelLabel(uses.map(({ model, weekObservations }) => [model, weekObservations]));
    for (const [model, count] of models) {
      reading.set(metrics.modelObservations, count, { model });
      reading.set(metrics.modelShare, shareOf(count, models.values()), { model });
    }

    const tiers = { simple: 0, default: 0, other: 0 };
    for (const { model, weekLocalObservations: local } of uses.filter((use) => use.model !== '')) {
      if (familyOf(model) === familyOf(simpleModel)) tiers.simple += local;
      else tiers[familyOf(model) === familyOf(defaultModel) ? 'default' : 'other'] += local;
    }
    for (const [tier, count] of Object.entries(tiers)) {
      reading.set(metrics.tierObservations, count, { tier });
      reading.set(metrics.tierShare, shareOf(count, Object.values(tiers)), { tier });
    }

    const tokensOf = (some: typeof uses) => some.reduce((sum, { weekTokens }) => sum + weekTokens, 0);
    const onDefault = uses.filter(({ model }) => model !== '' && familyOf(model) === familyOf(defaultModel));
    if (tokensOf(uses) > 0) reading.set(metrics.defaultTokenShare, tokensOf(onDefault) / tokensOf(uses));

    const hasOwnModel = simpleModel !== '' && familyOf(simpleModel) !== familyOf(defaultModel);
    const canRoute = provider === 'claude' && isRoutingOn && hasOwnModel;
    reading.set(metrics.expected, canRoute && settings.isObserving);
    reading.setInfo(metrics.info, {
      provider,
      default_model: defaultModel,
      simple_model: simpleModel,
      summary_model: summaryModel,
    });
  },
};
