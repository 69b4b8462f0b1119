// Panels with the defaults that Grafana gets wrong for us: no data is grey and says "Unknown", never green.
import { createHash } from 'node:crypto';
import { PanelBuilder as BarGaugeBuilder } from '@grafana/grafana-foundation-sdk/bargauge';
import type { Builder } from '@grafana/grafana-foundation-sdk/cog';
import * as common from '@grafana/grafana-foundation-sdk/common';
import * as dashboard from '@grafana/grafana-foundation-sdk/dashboard';
import { DataqueryBuilder } from '@grafana/grafana-foundation-sdk/prometheus';
import { PanelBuilder as StatBuilder } from '@grafana/grafana-foundation-sdk/stat';
import { PanelBuilder as StateTimelineBuilder } from '@grafana/grafana-foundation-sdk/statetimeline';
import type { PanelBuilder as TableBuilder } from '@grafana/grafana-foundation-sdk/table';
import { PanelBuilder as TimeSeriesBuilder } from '@grafana/grafana-foundation-sdk/timeseries';

export const GREY = '#6e7079';
const SLATE = '#2a2e36';
const UNKNOWN = 'Unknown';
export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };

export type Range = [from: number, to: number, text: string, colour: string];

type Link = Record<'title' | 'url', string>;

export interface Display {
  unit?: string;
  decimals?: number;
  words?: Record<number, [text: string, colour: string]>;
  ranges?: Range[];
  /** Colours from each value upwards. */
  steps?: [from: number, colour: string][];
}

export interface Frame extends Display {
  title: string;
  description: string;
  /** Of 24 columns: by default 12, or 4 for a stat. */
  width?: number;
  height?: number;
  /** For a panel whose lack of data is not always a failed read. */
  whenEmpty?: string;
}

interface Query {
  query: string;
  /** By default, the machine's name. */
  legend?: string;
}

export const colourFrom = (limit: number, colour: string): Display['steps'] => [
  [0, 'text'],
  [limit, colour],
];

/** From the title, so that links to a panel outlive changes around it. */
export const panelId = (title: string): number =>
  createHash('sha256').update(title).digest().readUInt16BE() + 1;

export const refId = (place: number) => String.fromCharCode('A'.charCodeAt(0) + place);

export const target = ({ query, legend = '{{instance}}' }: Query, place: number) =>
  new DataqueryBuilder().datasource(DATASOURCE).refId(refId(place)).expr(query).legendFormat(legend);

export function mappings(
  { words = {}, ranges = [] }: Display,
  whenEmpty = UNKNOWN,
): dashboard.ValueMapping[] {
  const options = Object.fromEntries(
    Object.entries(words).map(([value, [text, color]], index) => [value, { text, color, index }]),
  );
  const missing = { match: dashboard.SpecialValueMatch.NullAndNan, result: { text: whenEmpty, color: GREY } };
  return [
    { type: dashboard.MappingType.ValueToText, options },
    ...ranges.map(([from, to, text, color]): dashboard.ValueMapping => ({
      type: dashboard.MappingType.RangeToText,
      options: { from, to, result: { text, color } },
    })),
    { type: dashboard.MappingType.SpecialValue, options: missing },
  ];
}

/** A panel with no data takes the base colour. */
export const thresholds = (steps: Display['steps'] = [[0, 'text']]): dashboard.ThresholdsConfig => ({
  mode: dashboard.ThresholdsMode.Absolute,
  steps: [{ value: null, color: GREY }, ...steps.map(([value, color]) => ({ value, color }))],
});

export function framed<
  Panel extends StatBuilder | TableBuilder | TimeSeriesBuilder | BarGaugeBuilder | StateTimelineBuilder,
>(builder: Panel, frame: Frame, height: number): Panel {
  const { title, description, width = 12, unit = 'locale', decimals, steps, whenEmpty = UNKNOWN } = frame;
  builder.colorScheme(colourBy(dashboard.FieldColorModeId.Thresholds));
  builder.id(panelId(title)).title(title).description(description).datasource(DATASOURCE);
  builder.span(width).unit(unit).noValue(whenEmpty);
  builder.height(frame.height ?? height);
  builder.mappings(mappings(frame, whenEmpty)).thresholds({ build: () => thresholds(steps) });
  if (decimals !== undefined) builder.decimals(decimals);
  return builder;
}

const lastValue = () => new common.ReduceDataOptionsBuilder().calcs(['lastNotNull']).values(false);
const colourBy = (mode: dashboard.FieldColorModeId) => new dashboard.FieldColorBuilder().mode(mode);

const textSizes = (value: number, title: number) =>
  new common.VizTextDisplayOptionsBuilder().valueSize(value).titleSize(title);

const bottomLegend = () =>
  new common.VizLegendOptionsBuilder()
    .showLegend(true)
    .displayMode(common.LegendDisplayMode.List)
    .placement(common.LegendPlacement.Bottom);

/** The SDK puts links and annotations in a menu, where nobody finds them. */
export const inPlainSight = <T extends { placement?: unknown }>(builder: Builder<T>): Builder<T> => ({
  build: () => ({ ...builder.build(), placement: undefined }),
});

const link = ({ title, url }: Link) => inPlainSight(new dashboard.DashboardLinkBuilder(title).url(url));

function statOf(frame: Frame, queries: Query[]): StatBuilder {
  return framed(new StatBuilder(), { width: 4, ...frame }, 4)
    .targets(queries.map((query, place) => target(query, place).instant()))
    .reduceOptions(lastValue())
    .graphMode(common.BigValueGraphMode.None)
    .orientation(common.VizOrientation.Horizontal)
    .text(textSizes(16, 14));
}

export const stat = (frame: Frame & Query): StatBuilder =>
  statOf(frame, [frame])
    .text(textSizes(22, 14))
    .colorMode(common.BigValueColorMode.Value)
    .textMode(common.BigValueTextMode.Auto);

/** Named figures side by side. One that has no answer keeps its place, and is never a zero. */
export function figures({ queries, ...frame }: Frame & { queries: Query[] }): StatBuilder {
  const answered = queries.map((one) => ({ ...one, query: `${one.query} or vector(-1)` }));
  return statOf({ ...frame, decimals: 0, words: { [-1]: ['Not seen', GREY] } }, answered)
    .orientation(common.VizOrientation.Vertical)
    .wideLayout(false)
    .text(textSizes(24, 12))
    .colorMode(common.BigValueColorMode.Value)
    .textMode(common.BigValueTextMode.ValueAndName);
}

export type Line = Query & { unit?: string };

/** Grafana writes in white on these, which is hard to read on their usual shades. */
const darker = (colour: string) =>
  ['green', 'blue', 'red', 'purple'].includes(colour)
    ? `dark-${colour}`
    : colour.replace('orange', 'semi-dark-orange');

/** The verdict on its colour, and plain lines below it. */
export function tile({ ranges = [], ...frame }: Frame & { verdict: Query; lines: Line[]; links: Link[] }) {
  const verdicts = ranges.map(([from, to, text, hue]): Range => [from, to, text, darker(hue)]);
  const builder = statOf(frame, [frame.verdict, ...frame.lines])
    .colorMode(common.BigValueColorMode.BackgroundSolid)
    .textMode(common.BigValueTextMode.ValueAndName)
    .dataLinks(frame.links.map(link))
    // An override adds to the default mappings and cannot clear them, so there they would turn a figure into a verdict.
    .overrideByQuery(refId(0), [{ id: 'mappings', value: mappings({ ranges: verdicts }) }]);
  frame.lines.forEach(({ unit = 'locale' }, place) => {
    builder.overrideByQuery(refId(place + 1), [
      { id: 'unit', value: unit },
      { id: 'color', value: { mode: 'fixed', fixedColor: SLATE } },
    ]);
  });
  return builder;
}

export function stateTimeline(frame: Frame & Query): StateTimelineBuilder {
  const builder = framed(new StateTimelineBuilder(), frame, 8)
    .withTarget(target(frame, 0).range())
    // With thresholds it would colour by them, and not by the mappings.
    .colorScheme(colourBy(dashboard.FieldColorModeId.Fixed).fixedColor(GREY))
    // A mapping of null would draw a box for the time that was not watched.
    .mappings(mappings(frame).filter(({ type }) => type !== dashboard.MappingType.SpecialValue))
    .legend(bottomLegend())
    .showValue(common.VisibilityMode.Never)
    .mergeValues(true)
    .fillOpacity(85);
  // The SDK sets a page size, and any page size shows a pager.
  delete (builder.build().options as { perPage?: number }).perPage;
  return builder;
}

/** A bar for each machine and each value of the label `by`. */
export function shares({ query, by, ...frame }: Frame & { query: string; by: string }): BarGaugeBuilder {
  const display: Display = { unit: 'percentunit', decimals: 1, steps: [[0, 'blue']] };
  const builder = framed(new BarGaugeBuilder(), { ...display, ...frame }, 6);
  // Without a display name, a bar that stands alone has none.
  builder.displayName(`\${__field.labels.instance}: \${__field.labels.${by}}`);
  return builder
    .withTarget(target({ query }, 0).instant())
    .reduceOptions(lastValue())
    .orientation(common.VizOrientation.Horizontal)
    .displayMode(common.BarGaugeDisplayMode.Basic)
    .sizing(common.BarGaugeSizing.Manual)
    .maxVizHeight(60)
    .text(textSizes(16, 13))
    .min(0)
    .max(1);
}

const DASHED = [{ id: 'custom.lineStyle', value: { fill: 'dash', dash: [8, 5] } }];
export const shadesOf = (colour: string) => [{ id: 'color', value: { mode: 'shades', fixedColor: colour } }];

/**
 * Each series has its own colour, so that machines can be told apart: from Grafana's palette, or as a shade of
 * `colour`. Lines run on through sleep.
 */
export function timeSeries(
  frame: Frame & { queries: (Query & { colour?: string; isDashed?: boolean })[]; isStacked?: boolean },
): TimeSeriesBuilder {
  const builder = framed(new TimeSeriesBuilder(), frame, 8)
    .targets(frame.queries.map((query, place) => target(query, place).range()))
    .colorScheme(colourBy(dashboard.FieldColorModeId.PaletteClassic))
    .legend(bottomLegend())
    .spanNulls(true)
    .tooltip(new common.VizTooltipOptionsBuilder().mode(common.TooltipDisplayMode.Multi))
    .lineWidth(2)
    .fillOpacity(6)
    .showPoints(common.VisibilityMode.Never)
    .min(0);
  // In a stack, an empty band's line would be drawn over the band below it.
  const stack = new common.StackingConfigBuilder().mode(common.StackingMode.Normal);
  if (frame.isStacked) builder.stacking(stack).lineWidth(0).fillOpacity(70);
  frame.queries.forEach(({ colour, isDashed }, place) => {
    if (colour) builder.overrideByQuery(refId(place), shadesOf(colour));
    if (isDashed) builder.overrideByQuery(refId(place), DASHED);
  });
  return builder;
}
