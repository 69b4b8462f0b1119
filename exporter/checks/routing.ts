import { withThousands } from '../base/text.js';
import { count, share } from '../base/values.js';
import { routing } from '../collectors/routing.js';
import { tokens } from '../collectors/tokens.js';
import { select } from '../metrics/expression.js';
import { type Failure, defineAlert } from './alert.js';
import { labelOf, number, percent } from './figures.js';
import { lowerModel, observeLess } from './repairs/observer.js';

const { tierObservations, tierShare, defaultTokenShare, expected, info } = routing.metrics;
const isExpected = select(expected).is(1);
const observations = select(tierObservations).sumBy();
const simpleShare = select(tierShare, { tier: 'simple' }).maxBy();
const defaultModel = labelOf(select(info), 'default_model');
export const weekTokens = select(tokens.metrics.weekTokens).sumBy();

const routingIneffective = defineAlert(
  {
    name: 'ClaudeMemRoutingIneffective',
    severity: 'warning',
    summary: 'The cheap model is hardly ever used.',
  },
  { observations: [count, 100], simple_share: [share, 0.1] },
  (limit) => ({
    firesWhen: `routing is expected, and under ${share.format(limit.simple_share)} of ${limit.observations} or more observations in 7 days used the simple tier`,
    when: simpleShare.below(limit.simple_share).and(observations.atLeast(limit.observations)).and(isExpected),
    applies: { where: isExpected, otherwise: 'routing has no cheaper model to choose' },
    lapsed: {
      where: observations.below(limit.observations).and(isExpected),
      because: 'there are too few observations in 7 days to judge',
    },
    describe: ({ figure }) =>
      `${figure('simple', number(select(tierObservations, { tier: 'simple' })))} of ${figure('observations', number(observations))} observations in 7 days used the cheap model.`,
    detail({ figure, value }) {
      const [part, model] = [
        figure('simple_percent', percent(simpleShare)),
        figure('default_model', defaultModel),
      ];
      if (value(select(defaultTokenShare)) === undefined)
        return `That is ${part}, so ${model} sets the bill.`;
      return `That is ${part}; ${model} took ${figure('default_token_percent', percent(select(defaultTokenShare)))} of at least ${figure('tokens', number(weekTokens))} tokens (a lower bound).`;
    },
    repairs: [{ repair: lowerModel }],
  }),
);

const tokenBudgetExceeded = defineAlert(
  {
    name: 'ClaudeMemTokenBudgetExceeded',
    severity: 'info',
    summary: 'The observer has spent more than its weekly budget.',
  },
  { tokens: [count, 100_000_000] },
  (limit) => ({
    firesWhen: `a lower bound on the observer's tokens of the last 7 days is over ${withThousands(limit.tokens)}`,
    when: weekTokens.above(limit.tokens),
    describe: ({ figure }) =>
      `The observer spent at least ${figure('tokens', number(weekTokens))} tokens in 7 days (a lower bound); the budget is ${withThousands(limit.tokens)}.`,
    repairs: [{ repair: observeLess }],
  }),
);

export const routingFailure: Failure = {
  name: 'routing',
  figures: ({ figure, value }) =>
    [
      value(isExpected) && `${figure('simple', percent(simpleShare))} on the cheap model`,
      value(weekTokens) === 0 && 'no tokens recorded in 7 days',
      value(weekTokens) &&
        `at least ${figure('tokens', number(weekTokens))} tokens in 7 days (a lower bound)`,
    ]
      .filter(Boolean)
      .join('; '),
  alerts: [routingIneffective, tokenBudgetExceeded],
};
