import { rowsUninjectable } from '../../../exporter/checks/recall/ClaudeMemRowsUninjectable.js';
import { testAlert } from '../harness.js';

const newest = (injectable, mode, concepts, filter) =>
  Object.fromEntries(
    Object.entries({ injectable, mode, concepts, filter }).map(([state, rows]) => [
      `newest_observations{state="${state}"}`,
      rows,
    ]),
  );

const NOTED = 'contexts_7d{outcome="delivered"}';

export default testAlert(rowsUninjectable, {
  fault: { ...newest(10, 1, 9, 0), [NOTED]: 1 },
  says: '9 of the newest 20 observations can never be injected (concepts). None of their concepts',
  failing: {
    'a changed mode, with no note on the hook': { ...newest(0, 100, 0, 0), [NOTED]: 0 },
    'a filter that leaves nothing': newest(0, 1, 0, 10),
  },
  ok: {
    'a smaller share': newest(51, 9, 40, 0),
    'a row fewer': newest(0, 0, 9, 0),
    'a filter that leaves a row': newest(1, 0, 0, 99),
    'a filter on few rows': newest(0, 0, 0, 9),
    'one row': newest(1, 0, 0, 0),
  },
  not_applicable: {
    'capture goes elsewhere': { capture_local: 0 },
    'no row': newest(0, 0, 0, 0),
    'sound rows, and no note on the hook': { ...newest(9, 0, 0, 0), [NOTED]: 0 },
    'no mode': newest(),
  },
});
