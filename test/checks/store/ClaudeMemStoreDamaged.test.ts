import { storeDamaged } from '../../../exporter/checks/store/ClaudeMemStoreDamaged.js';
import { testAlert } from '../harness.js';

export default testAlert(storeDamaged, {
  fault: { 'store_damaged{part="log"}': 1, 'store_damaged{part="index"}': 0 },
  says: 'log is damaged. Without that write-ahead log',
  failing: { 'the index too': { 'store_damaged{part="index"}': 1 } },
  ok: { 'all is whole': { 'store_damaged{part="log"}': 0 } },
});
