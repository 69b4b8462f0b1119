import { counted } from '../../base/text.js';
import type { Failure } from '../alert.js';
import { store } from '../series.js';

export const storeFailure: Failure = {
  name: 'store',
  figures: ({ value }) =>
    ['observation', 'summary', 'prompt'].map((kind) => {
      const rows = value(store.storedRows.where({ kind }).sumBy());
      return rows !== undefined && counted(rows, kind).replace(/ys$/, 'ies');
    }),
};
