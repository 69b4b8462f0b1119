import { diskFilling } from '../../../exporter/checks/disk/ClaudeMemDiskFilling.js';
import { testAlert } from '../harness.js';

const GROWTH = 'disk_growth_bytes{window="1d"}';
const LOGS = 'disk_bytes{component="logs"}';

export default testAlert(diskFilling, {
  fault: {
    [GROWTH]: 1e9,
    'disk_growth_bytes{window="7d"}': 5e9,
    filesystem_avail_bytes: 3e9 - 1,
    filesystem_size_bytes: 100e9,
    'disk_bytes{component="database"}': 500e6,
    [LOGS]: 500e6,
  },
  says: "3 GB is free, and claude-mem's growth in 1 day is 1 GB",
  failing: {
    'a full disk': { [GROWTH]: 0, filesystem_avail_bytes: 10e6 - 1 },
    'a full disk at the first look': { [GROWTH]: undefined, filesystem_avail_bytes: 0 },
  },
  ok: {
    'less growth': { [GROWTH]: 1e9 - 1, filesystem_avail_bytes: 1e9 },
    'more room': { filesystem_avail_bytes: 3e9 },
    'nearly full': { [GROWTH]: 0, filesystem_avail_bytes: 10e6 },
    'a filesystem that tells no size': { [GROWTH]: 0, filesystem_avail_bytes: 0, filesystem_size_bytes: 0 },
    'a first look at a small install': {
      [GROWTH]: undefined,
      [LOGS]: 500e6 - 1,
      filesystem_avail_bytes: 1e9,
    },
    'a first look with room': { [GROWTH]: undefined, filesystem_avail_bytes: 3e9 },
  },
  unknown: { 'a first look with little room': { [GROWTH]: undefined } },
});
