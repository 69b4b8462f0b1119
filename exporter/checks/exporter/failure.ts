import type { Failure } from '../alert.js';
import { exporter } from '../series.js';

export const exporterFailure: Failure = {
  name: 'exporter',
  figures: ({ small }) => [`all ${small('sources', exporter.success.sumBy())} sources read`],
};
