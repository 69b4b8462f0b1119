import { routingIneffective } from '../../../exporter/checks/routing/ClaudeMemRoutingIneffective.js';
import { testAlert } from '../harness.js';

const tiers = (simple, usual) => ({
  'routing_tier_observations_7d{tier="simple"}': simple,
  'routing_tier_observations_7d{tier="default"}': usual,
  'routing_tier_share_ratio{tier="simple"}': simple / (simple + usual),
  'routing_tier_share_ratio{tier="default"}': usual / (simple + usual),
});

export default testAlert(routingIneffective, {
  fault: {
    routing_expected: 1,
    ...tiers(9, 91),
    'routing_info{provider="claude",default_model="opus",simple_model="haiku",summary_model="haiku"}': 1,
  },
  says: '9 of 100 observations in 7 days used the cheap model. That is 9.0%, so opus sets the bill',
  ok: { 'a tenth': tiers(10, 90) },
  unseen: { 'an observation fewer': tiers(9, 90) },
  not_applicable: {
    'few, and no cheaper model': { ...tiers(9, 90), routing_expected: 0 },
    'no cheaper model': { routing_expected: 0 },
  },
});
