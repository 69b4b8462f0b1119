import * as common from '@grafana/grafana-foundation-sdk/common';
import type * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { capitalised } from '../base/text.js';
import { type Display, type Frame, framed, mappings, refId, target, thresholds } from './panels.js';

export interface Column extends Display {
  title: string;
  query: string;
  /** For a query that is there only for its labels. */
  isHidden?: boolean;
  width?: number;
}

function columnProperties({ unit, decimals, words, steps, width }: Column): dashboard.DynamicConfigValue[] {
  const properties = {
    unit,
    decimals,
    mappings: words && mappings({ words }),
    thresholds: steps && thresholds(steps),
    'custom.cellOptions': (words ?? steps) && { type: common.TableCellDisplayMode.ColorText },
    'custom.align': words && 'left',
    'custom.width': width,
  };
  return Object.entries(properties).flatMap(([id, value]) => (value === undefined ? [] : { id, value }));
}

/** Puts the columns in the order of `headings`, which has each one's title by its field. */
function tableOf(
  frame: Frame,
  join: dashboard.DataTransformerConfig,
  headings: object,
  hidden: string[] = [],
) {
  const options = {
    excludeByName: Object.fromEntries(hidden.map((field) => [field, true])),
    indexByName: Object.fromEntries(Object.keys(headings).map((field, place) => [field, place])),
    renameByName: headings,
  };
  const builder = framed(new TableBuilder(), frame, 8).transformations([join, { id: 'organize', options }]);
  // Otherwise a project named 2024 would be formatted as a number.
  return builder.minWidth(80).overrideByFieldType('string', [{ id: 'unit', value: 'string' }]);
}

const rowsOf = ({ query, title }: Column, place: number) =>
  target({ query, legend: title }, place).instant().format(PromQueryFormat.Table);

/** One row for each set of labels. `labels` gives their headings; `job` is kept for the join and not shown. */
export function table(
  frame: Frame & { labels?: Record<string, string>; columns: Column[]; worstFirstBy?: string },
): TableBuilder {
  const { columns, worstFirstBy } = frame;
  const valueField = (place: number) => (columns.length === 1 ? 'Value' : `Value #${refId(place)}`);
  const values = columns.map((column, place) => [valueField(place), column] as const);
  const headings = {
    instance: 'Machine',
    ...frame.labels,
    ...Object.fromEntries(values.map(([field, { title }]) => [field, title])),
  };
  const hidden = ['Time', 'job', ...values.filter(([, { isHidden }]) => isHidden).map(([field]) => field)];
  const builder = tableOf(frame, { id: 'merge', options: {} }, headings, hidden).targets(columns.map(rowsOf));
  if (worstFirstBy)
    builder.withTransformation({ id: 'sortBy', options: { sort: [{ field: worstFirstBy, desc: true }] } });
  for (const column of columns) {
    const properties = columnProperties(column);
    if (properties.length > 0) builder.overrideByName(column.title, properties);
  }
  return builder;
}

/** One row for each machine, and one coloured column for each value of a label. */
export function matrix(frame: Frame & { query: string; column: string; columns: string[] }): TableBuilder {
  const { query, column, columns } = frame;
  const headings = {
    [`instance\\${column}`]: 'Machine',
    ...Object.fromEntries(columns.map((name) => [name, capitalised(name)])),
  };
  const options = { rowField: 'instance', columnField: column, valueField: 'Value', emptyValue: 'null' };
  return tableOf(frame, { id: 'groupingToMatrix', options }, headings)
    .withTarget(rowsOf({ query, title: column }, 0))
    .overrideByFieldType('number', [
      { id: 'custom.cellOptions', value: { type: common.TableCellDisplayMode.ColorText } },
      { id: 'custom.align', value: 'left' },
    ]);
}
