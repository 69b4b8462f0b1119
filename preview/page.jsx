import '@fontsource/inter/latin-400.css';
import '@fontsource/inter/latin-500.css';
import * as grafana from '@grafana/data';
import { BarGauge, BigValue, GlobalStyles, PanelChrome, TimeSeries } from '@grafana/ui';
import { TableNG } from '@grafana/ui/unstable';
import { createRoot } from 'react-dom/client';
import { createPipeline } from '../test/support/panel-data.js';

const { theme, frames, reduced } = createPipeline(grafana);
const GAP = 8;
const ROW = 38;
const TOP = 48;

function Stat({ panel, data, width, height }) {
  const values = reduced(panel, data);
  const { colorMode, textMode, text } = panel.options;
  return values.map(({ display }) => (
    <BigValue
      key={display.title}
      value={display}
      count={values.length}
      height={height / values.length}
      {...{ theme, width, colorMode, textMode, text }}
      graphMode="none"
      justifyMode="auto"
    />
  ));
}

function Bars({ panel, data, width, height }) {
  const values = reduced(panel, data);
  const alignmentFactors = grafana.getDisplayValueAlignmentFactors(values);
  return values.map(({ display, field }) => (
    <BarGauge
      key={display.title}
      value={display}
      height={height / values.length}
      {...panel.options}
      {...{ theme, width, field, alignmentFactors }}
    />
  ));
}

function Lines({ panel, data, width, height, view }) {
  if (data.length === 0) return panel.fieldConfig.defaults.noValue;
  const [from, to] = [view.time - view.range, view.time].map((time) => grafana.dateTime(time * 1000));
  for (const { fields } of data) fields[1].config.custom = { drawStyle: 'line', ...fields[1].config.custom };
  return (
    <TimeSeries
      frames={data.map((frame) => grafana.applyNullInsertThreshold({ frame }))}
      timeRange={{ from, to, raw: { from, to } }}
      timeZone="utc"
      legend={panel.options.legend}
      options={panel.options}
      {...{ width, height }}
    />
  );
}

const Rows = ({ panel, data, width, height }) =>
  data[0]?.length ? <TableNG data={data[0]} {...{ width, height }} /> : panel.fieldConfig.defaults.noValue;

const BODIES = { stat: Stat, bargauge: Bars, timeseries: Lines, table: Rows };

function Panel({ panel, data, view }) {
  const column = (window.innerWidth - GAP) / 24;
  const { x, y, w, h } = panel.gridPos;
  const Body = BODIES[panel.type];
  return (
    <div style={{ position: 'absolute', left: GAP + x * column, top: TOP + y * ROW, paddingBottom: GAP }}>
      <PanelChrome
        title={panel.title}
        width={w * column - GAP}
        height={h * ROW - GAP}
        padding={['stat', 'table'].includes(panel.type) ? 'none' : 'md'}
      >
        {(width, height) => <Body {...{ panel, data, view, width, height }} />}
      </PanelChrome>
    </div>
  );
}

window.drawDashboard = async ({ dashboard, answers, view }) => {
  const data = await Promise.all(dashboard.panels.map((panel, place) => frames(panel, answers[place])));
  for (const panelFrames of data) grafana.cacheFieldDisplayNames(panelFrames);
  const bottom = Math.max(...dashboard.panels.map(({ gridPos }) => gridPos.y + gridPos.h));
  createRoot(document.getElementById('root')).render(
    <grafana.ThemeContext.Provider value={theme}>
      <GlobalStyles />

      <div id="dashboard" style={{ position: 'relative', height: TOP + bottom * ROW }}>
        <h4 style={{ padding: 12 }}>{dashboard.title}</h4>
        {dashboard.panels.map((panel, place) => (
          <Panel key={panel.id} {...{ panel, view }} data={data[place]} />
        ))}
      </div>
    </grafana.ThemeContext.Provider>,
  );
};
