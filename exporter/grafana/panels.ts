// Panels with the defaults that Grafana gets wrong for us: no data is grey and says "Unknown", never green.
import { createHash } from 'node:crypto';
import { PanelBuilder as BarGaugeBuilder } from '@grafana/grafana-foundation-sdk/bargauge';
import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder, PromQueryFormat } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as TimeSeriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

export const GREY = '#6e7079';
export const UNKNOWN = 'Unknown';
export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

/** Text and colour by value. */
export type Words = Record<number, [text: string, colour: string]>;

export interface Link {
  title: string;
  url: string;
}

interface Display {
  unit?: string;
  decimals?: number;
  words?: Words;
  /** Colours from each value upwards. */
  steps?: [from: number, colour: string][];
}

interface Frame extends Display {
  title: string;
  description: string;
  width: number;
  height?: number;
  /** For a panel whose lack of data is not always a failed read. */
  whenEmpty?: string;
}

interface Query {
  query: string;
  legend: string;
}

/** From the title, so that links to a panel outlive changes around it. */
export const panelId = (title: string): number =>
  createHash('sha256').update(title).digest().readUInt16BE() + 1;

const refId = (place: number) => String.fromCharCode('A'.charCodeAt(0) + place);

const target = ({ query, legend }: Query, place: number) =>
  new DataqueryBuilder().datasource(DATASOURCE).refId(refId(place)).expr(query).legendFormat(legend);

function mappings(words: Words = {}, whenEmpty = UNKNOWN): dashboard.ValueMapping[] {
  const options = Object.fromEntries(
    Object.entries(words).map(([value, [text, color]], index) => [value, { text, color, index }]),
  );
  const missing = { match: dashboard.SpecialValueMatch.NullAndNan, result: { text: whenEmpty, color: GREY } };
  return [
    { type: dashboard.MappingType.ValueToText, options },
    { type: dashboard.MappingType.SpecialValue, options: missing },
  ];
}

/** A panel with no data takes the base colour. */
const thresholds = (steps: Display['steps'] = [[0, 'text']]): dashboard.ThresholdsConfig => ({
  mode: dashboard.ThresholdsMode.Absolute,
  steps: [{ value: null, color: GREY }, ...steps.map(([value, color]) => ({ value, color }))],
});

function framed<Panel extends StatBuilder | TableBuilder | TimeSeriesBuilder | BarGaugeBuilder>(
  builder: Panel,
  frame: Frame,
  height: number,
): Panel {
  const { title, description, width, unit = 'locale', decimals, words, steps, whenEmpty = UNKNOWN } = frame;
  builder.id(panelId(title)).title(title).description(description).datasource(DATASOURCE);
  builder
    .span(width)
    .height(frame.height ?? height)
    .unit(unit)
    .noValue(whenEmpty);
  builder.mappings(mappings(words, whenEmpty)).thresholds({ build: () => thresholds(steps) });
  if (decimals !== undefined) builder.decimals(decimals);
  return builder;
}

const lastValue = () => new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']).values(false);
const colourBy = (mode: dashboard.FieldColorModeId) => new dashboard.FieldColorBuilder().mode(mode);

/** The SDK puts links and annotations in a menu, where nobody finds them. */
export const inPlainSight = <T extends { placement?: unknown }>(builder: Builder<T>): Builder<T> => ({
  build: () => ({ ...builder.build(), placement: undefined }),
});

const link = ({ title, url }: Link) => inPlainSight(new dashboard.DashboardLinkBuilder(title).url(url));

export function stat(
  frame: Frame & Query & { isTile?: boolean; showsName?: boolean; links?: Link[] },
): StatBuilder {
  const { isTile, showsName, links = [] } = frame;
  return framed(new StatBuilder(), frame, 4)
    .withTarget(target(frame, 0).instant())
    .reduceOptions(lastValue())
    .colorScheme(colourBy(dashboard.FieldColorModeId.Thresholds))
    .colorMode(isTile ? common.BigValueColorMode.BackgroundSolid : common.BigValueColorMode.Value)
    .textMode(showsName ? common.BigValueTextMode.Name : common.BigValueTextMode.Auto)
    .graphMode(common.BigValueGraphMode.None)
    .text(new common.VizTextDisplayOptionsBuilder().valueSize(22).titleSize(14))
    .dataLinks(links.map(link));
}

export function shares(frame: Frame & Query): BarGaugeBuilder {
  return framed(
    new BarGaugeBuilder(),
    { unit: 'percentunit', decimals: 1, steps: [[0, 'blue']], ...frame },
    6,
  )
    .withTarget(target(frame, 0).instant())
    .reduceOptions(lastValue())
    .colorScheme(colourBy(dashboard.FieldColorModeId.Thresholds))
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .text(new common.VizTextDisplayOptionsBuilder().valueSize(16).titleSize(13))
    .min(0)
    .max(1);
}

/** Series without a `colour` take theirs from Grafana's palette. A gap in a line is time that was not watched. */
export function timeSeries(
  frame: Frame & { queries: (Query & { colour?: string })[]; isStacked?: boolean },
): TimeSeriesBuilder {
  const legend = new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);
  const builder = framed(new TimeSeriesBuilder(), frame, 8)
    .targets(frame.queries.map((query, place) => target(query, place).range()))
    .colorScheme(colourBy(dashboard.FieldColorModeId.PaletteClassic))
    .legend(legend)
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .stacking(
      new common.StackingConfigBuilder().mode(
        frame.isStacked ? common.StackingMode.Normal : common.StackingMode.None,
      ),
    )
    // In a stack, an empty band's line would be drawn over the band below it.
    .lineWidth(frame.isStacked ? 0 : 2)
    .fillOpacity(frame.isStacked ? 70 : 12)
    .showPoints(common.VisibilityMode.Never)
    .min(0);
  frame.queries.forEach(({ colour }, place) => {
    if (colour)
      builder.overrideByQuery(refId(place), [{ id: 'color', value: { mode: 'fixed', fixedColor: colour } }]);
  });
  return builder;
}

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
    mappings: words && mappings(words),
    thresholds: steps && thresholds(steps),
    'custom.cellOptions': (words ?? steps) && { type: common.TableCellDisplayMode.ColorText },
    'custom.align': words && 'left',
    'custom.width': width,
  };
  return Object.entries(properties).flatMap(([id, value]) => (value === undefined ? [] : { id, value }));
}

/** One row for each set of labels. `labels` gives their headings; `job` is kept for the join and not shown. */
export function table(
  frame: Frame & { labels: Record<string, string>; columns: Column[]; worstFirstBy?: string },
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
  const builder = framed(new TableBuilder(), frame, 8)
    .targets(
      columns.map(({ query, title }, place) =>
        target({ query, legend: title }, place).instant().format(PromQueryFormat.Table),
      ),
    )
    .colorScheme(colourBy(dashboard.FieldColorModeId.Thresholds))
    .minWidth(80)
    .withTransformation({ id: 'merge', options: {} })
    .withTransformation({
      id: 'organize',
      options: {
        excludeByName: Object.fromEntries(hidden.map((field) => [field, true])),
        indexByName: Object.fromEntries(Object.keys(headings).map((field, place) => [field, place])),
        renameByName: headings,
      },
    })
    // Otherwise a project named 2024 would be formatted as a number.
    .overrideByFieldType('string', [{ id: 'unit', value: 'string' }]);
  if (worstFirstBy)
    builder.withTransformation({ id: 'sortBy', options: { sort: [{ field: worstFirstBy, desc: true }] } });
  for (const column of columns) {
    const properties = columnProperties(column);
    if (properties.length > 0) builder.overrideByName(column.title, properties);
  }
  return builder;
}
