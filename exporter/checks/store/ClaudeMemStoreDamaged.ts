import { defineAlert, failing } from '../alert.js';
import { rebuildIndex } from '../repairs/semantic-index.js';
import { restoreDatabase, setLogAside } from '../repairs/store.js';
import { integrity } from '../series.js';

const damaged = (part: string) => integrity.damaged.where({ part }).is(1);

export const storeDamaged = defineAlert({
  name: 'ClaudeMemStoreDamaged',
  severity: 'critical',
  summary: "One of claude-mem's databases is damaged.",
  outcomes: () => [
    failing([integrity.damaged.is(1), 'the database, its write-ahead log or the index is malformed']),
  ],
  describe: ({ label }) => `claude-mem's ${label('part')} is damaged.`,
  detail: ({ label }) =>
    label('part') === 'log' ? 'Without that write-ahead log, the database reads whole.' : '',
  repairs: [
    { repair: setLogAside, where: damaged('log') },
    { repair: restoreDatabase, where: damaged('database') },
    { repair: rebuildIndex, where: damaged('index') },
  ],
});
