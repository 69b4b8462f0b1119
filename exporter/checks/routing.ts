import { routing } from '../collectors/routing.js';
import { count, share } from '../base/values.js';
import { defineAlert } from './alert.js';
import { select } from '../metrics/expression.js';
import { labelOf, number, percent } from './figures.js';

const { tierObservations, tierShare, expected, info } = routing.metrics;
const isExpected = select(expected).is(1);
const observations = select(tierObservations).sumBy();
const simpleShare = select(tierShare, { tier: 'simple' }).maxBy();

const routingIneffective = defineAlert(
  {
    name: 'ClaudeMemRoutingIneffective',
    failure: 'routing',
    severity: 'warning',
    summary: 'The cheap model is hardly ever used.',
  },
  { observations: [count, 100], simple_share: [share, 0.1] },
  (limit) => ({
    firesWhen: `routing is expected, and under ${share.format(limit.simple_share)} of ${limit.observations} or more observations in 7 days used the simple tier`,
    when: simpleShare.below(limit.simple_share).and(observations.atLeast(limit.observations)).and(isExpected),
    applies: {
      where: isExpected.and(observations.atLeast(limit.observations)),
      otherwise: 'routing has no cheaper model to choose, or too few observations to judge',
    },
    describe: ({ figure }) =>
      `${figure('simple', number(select(tierObservations, { tier: 'simple' })))} of ${figure('observations', number(observations))} observations ` +
      `(${figure('simple_percent', percent(simpleShare))}) in 7 days used the simple tier, ` +
      `so ${figure('default_model', labelOf(select(info), 'default_model'))} sets the bill.`,
    fix: ({ data }) =>
      `Nothing is broken: only purely read-only work is routed. In ${data}/settings.json, set CLAUDE_MEM_MODEL to "haiku", or CLAUDE_MEM_TIER_ROUTING_ENABLED to "false".`,
  }),
);

export const routingAlerts = [routingIneffective];
