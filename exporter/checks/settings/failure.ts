import type { Failure } from '../alert.js';

export const settingsFailure: Failure = {
  name: 'settings',
  figures: () => ['valid, with no value known to be ignored'],
};
