import { backfillAlerts } from './backfill.js';
import { captureAlerts } from './capture.js';
import { diskAlerts } from './disk.js';
import { exporterAlerts } from './exporter.js';
import { indexAlerts } from './semantic-index.js';
import { nativeAlerts } from './native.js';
import { routingAlerts } from './routing.js';
import { scopeAlerts } from './scope.js';
import { versionAlerts } from './version.js';
import { workerAlerts } from './worker.js';

export const ALERTS = [
  scopeAlerts,
  indexAlerts,
  routingAlerts,
  versionAlerts,
  backfillAlerts,
  diskAlerts,
  captureAlerts,
  workerAlerts,
  nativeAlerts,
  exporterAlerts,
].flat();
