import { observerTranscriptsLarge } from '../../../exporter/checks/disk/ClaudeMemObserverTranscriptsLarge.js';
import { testAlert } from '../harness.js';

const OLD = 'disk_reclaimable_bytes{component="observer_transcripts"}';

export default testAlert(observerTranscriptsLarge, {
  fault: {
    'external_disk_bytes{component="observer_transcripts"}': 600e6,
    'external_disk_bytes{component="plugin_cache"}': 900e6,
    [OLD]: 100e6,
    'disk_reclaimable_bytes{component="logs"}': 1,
  },
  says: "The observer's transcripts take 600 MB",
  ok: { 'a byte more of them is old': { [OLD]: 100e6 + 1 } },
});
