import { capture } from './capture.js';
import type { Collector } from './collector.js';
import { disk } from './disk.js';
import { fulltext } from './fulltext.js';
import { index } from './semantic-index.js';
import { native } from './native.js';
import { probe } from './probe.js';
import { processes } from './process.js';
import { registry } from './registry.js';
import { routing } from './routing.js';
import { scope } from './scope.js';
import { sessions } from './sessions.js';
import { store } from './store.js';
import { version } from './version.js';
import { worker } from './worker.js';

export const COLLECTORS: Collector[] = [
  store,
  index,
  routing,
  version,
  registry,
  scope,
  sessions,
  disk,
  worker,
  capture,
  processes,
  fulltext,
  native,
  probe,
];
