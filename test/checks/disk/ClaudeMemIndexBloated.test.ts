import { indexBloated } from '../../../exporter/checks/disk/ClaudeMemIndexBloated.js';
import { testAlert } from '../harness.js';

const sizes = (index, database) => ({
  'disk_bytes{component="index"}': index,
  'disk_bytes{component="database"}': database,
});

export default testAlert(indexBloated, {
  fault: sizes(2e9 + 1, 100e6),
  says: 'The index takes 2 GB beside a database of 100 MB',
  ok: {
    'a byte fewer': sizes(2e9, 1e6),
    'just 20 times the database': sizes(4e9, 200e6),
    'logs are not the index': { ...sizes(1e6, 1e6), 'disk_bytes{component="logs"}': 9e9 },
  },
});
