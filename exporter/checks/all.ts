import { backfillFailure } from './backfill.js';
import { captureFailure } from './capture.js';
import { diskFailure } from './disk.js';
import { exporterFailure } from './exporter.js';
import { nativeFailure } from './native.js';
import { routingFailure } from './routing.js';
import { scopeFailure } from './scope.js';
import { indexFailure } from './semantic-index.js';
import { settingsFailure } from './settings.js';
import { storeFailure } from './store.js';
import { versionFailure } from './version.js';
import { workerFailure } from './worker.js';

export const FAILURES = [
  scopeFailure,
  indexFailure,
  routingFailure,
  versionFailure,
  backfillFailure,
  diskFailure,
  captureFailure,
  workerFailure,
  storeFailure,
  settingsFailure,
  nativeFailure,
  exporterFailure,
];

export const ALERTS = FAILURES.flatMap(({ alerts }) => alerts);
