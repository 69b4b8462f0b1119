import { counted, withThousands } from '../../base/text.js';
import type { Failure } from '../alert.js';
import { totalOf } from '../index/failure.js';

export const backfillFailure: Failure = {
  name: 'backfill',
  figures: ({ value }) => [
    `${counted(value(totalOf('backlog').sumBy()) ?? 0, 'row')} waiting, ${withThousands(value(totalOf('stranded').sumBy()) ?? 0)} stranded`,
  ],
};
