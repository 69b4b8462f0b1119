import { createRequire } from 'node:module';
import { Window } from 'happy-dom';
import { createPipeline } from './panel-data.js';

// @grafana/data expects a browser as it loads.
const window = new Window();
for (const [name, value] of Object.entries({
  window,
  document: window.document,
  navigator: window.navigator,
})) {
  Object.defineProperty(globalThis, name, { value, configurable: true });
}

export const grafana = createRequire(import.meta.url)('@grafana/data');
export const pipeline = createPipeline(grafana);

const COLOURS = new Map([
  ...['red', 'green', 'blue', 'orange', 'yellow', 'purple', 'text'].flatMap((name) =>
    ['', 'semi-dark-', 'dark-'].map((shade) => [
      pipeline.theme.visualization.getColorByName(shade + name),
      name,
    ]),
  ),
  ['#ccccdc', 'text'],
  ['#2a2e36', 'text'],
  ['#6e7079', 'grey'],
]);

/** As the user reads it: the text, then the colour in brackets unless it is plain. */
function shown(display, isColoured = true) {
  const colour = COLOURS.get(display.color) ?? display.color;
  const text = grafana.formattedValueToString(display);
  return isColoured && colour !== 'text' ? `${text} (${colour})` : text;
}

/** A table's rows, or a stat's values by name. */
export async function readPanel(panel, answers) {
  const frames = await pipeline.frames(panel, answers);
  if (panel.type !== 'table') {
    return Object.fromEntries(
      pipeline.reduced(panel, frames).map(({ display }) => [display.title, shown(display)]),
    );
  }
  if (frames.length > 1) throw new Error(`the queries of "${panel.title}" were not joined`);
  return Array.from({ length: frames[0]?.length ?? 0 }, (_, row) =>
    Object.fromEntries(
      frames[0].fields.map((field) => [
        grafana.getFieldDisplayName(field, frames[0]),
        shown(field.display(field.values[row]), Boolean(field.config.custom?.cellOptions)),
      ]),
    ),
  );
}
