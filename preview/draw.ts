// Writes a picture of each dashboard to out/, from a real Prometheus that holds a week of the demo's data.
import fs from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { DASHBOARDS, answersFor, prometheusWith } from '../test/support/dashboards.js';
import { Machine } from '../test/support/machine.js';
import { program } from '../test/support/programs.js';
import { forAllTests } from '../test/support/scratch.js';
import { stateOf } from '../test/support/timeline.js';

const HOUR = 3600;
const DAY = 24 * HOUR;
const OUT = join(import.meta.dirname, 'out');
const now = Math.floor(Date.now() / 1000);
const view = { time: now, range: 7 * DAY, step: 600 };

async function draw() {
  const machine = await Machine.audited({ deadMegabytes: 300 });
  const state = stateOf(await machine.scrape(), machine.now);
  const life = (time) => ((now - time) % DAY < 8 * HOUR ? state : undefined);
  const prometheus = await prometheusWith({ laptop: life }, now - view.range, now);

  const bundle = await build({
    entryPoints: [join(import.meta.dirname, 'page.jsx')],
    bundle: true,
    write: false,
    outdir: OUT,
    jsx: 'automatic',
    loader: { '.ttf': 'empty', '.woff': 'empty', '.woff2': 'dataurl' },
    define: { 'process.env.NODE_ENV': '"production"', global: 'window' },
  });
  const bundled = (extension) => bundle.outputFiles.find(({ path }) => path.endsWith(extension)).text;

  const browser = await chromium.launch({
    executablePath: program('chromium'),
    args: ['--disable-background-networking'],
  });
  fs.mkdirSync(OUT, { recursive: true });
  for (const dashboard of DASHBOARDS) {
    const answers = [];
    for (const panel of dashboard.panels) answers.push(await answersFor(prometheus, panel, view));
    // Tables draw only what is in view, so the window is taller than any dashboard.
    const page = await browser.newPage({ viewport: { width: 1500, height: 2000 } });
    page.on('pageerror', console.error);
    await page.route('**/*', (route) =>
      route.fulfill({
        contentType: 'text/html',
        body: route.request().isNavigationRequest() ? '<div id="root"></div>' : '',
      }),
    );
    await page.goto('http://localhost/');
    await page.addStyleTag({ content: bundled('.css') });
    await page.addScriptTag({ content: bundled('.js') });
    await page.evaluate((input) => globalThis.drawDashboard(input), { dashboard, answers, view });
    await page.waitForTimeout(2000);
    await page.locator('#dashboard').screenshot({ path: join(OUT, `${dashboard.uid}.png`) });
  }
  await browser.close();
}

const cleanUp = await forAllTests(draw);
await cleanUp();
console.log(`Wrote ${OUT}`);
