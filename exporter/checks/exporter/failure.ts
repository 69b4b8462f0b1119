import { seenWithin } from '../../metrics/expression.js';
import type { Failure } from '../alert.js';
import { exporter } from '../series.js';

export const seen = (window: number) => seenWithin(exporter.build, window).maxBy();

export const exporterFailure: Failure = {
  name: 'exporter',
  figures: ({ small }) => [`all ${small('sources', exporter.success.sumBy())} sources read`],
};
