import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { asWords, runCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { program } from '../support/programs.js';

const DESKTOP = { width: 1280, height: 900 };
const PHONE = { width: 360, height: 740 };
const HOSTILE = '</script><img src=x onerror=console.error(1)>';

let browser;
beforeAll(async () => void (browser = await chromium.launch({ executablePath: program('chromium') })));
afterAll(() => browser?.close());

/** Also gives what must stay empty: errors, and requests for anything but pages. */
async function open(url, viewport, colorScheme = 'light') {
  const page = await browser.newPage({ viewport, colorScheme });
  const troubles = [];
  page.on('console', (message) => message.type() === 'error' && troubles.push(message.text()));
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('request', (request) => request.isNavigationRequest() || troubles.push(request.url()));
  await page.goto(url);
  return { page, troubles };
}

const paintedCharts = (page) =>
  page.$$eval('canvas', (all) =>
    all.map((canvas) =>
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean),
    ),
  );

test.each([
  ['desktop', DESKTOP, 'light'],
  ['phone', PHONE, 'dark'],
])('on a %s the page fits, draws its charts and keeps names as text', async (_device, viewport, scheme) => {
  const machine = await Machine.audited();
  machine.addRows({ kind: 'observation', project: HOSTILE, model: HOSTILE, tokens: 9e6, at: machine.now });
  const { page, troubles } = await open((await machine.serve()).url, viewport, scheme);
  expect(await page.textContent('h1')).toContain('claude-mem is failing');
  expect(await page.textContent('#index')).toMatch(/Critical.*of 47,499 observation rows.*Since \d{4}/s);
  expect(await page.textContent('main')).toContain(HOSTILE);
  await expect.poll(async () => new Set(await paintedCharts(page))).toEqual(new Set([true]));
  expect(await page.$eval('html', (root) => root.scrollWidth)).toBe(viewport.width);
  expect(troubles).toEqual([]);
});

test('a command can be copied, and a runbook links back', async () => {
  const { url } = await (await Machine.audited()).serve();
  const { page, troubles } = await open(url, DESKTOP);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.click('.command button');
  await expect
    .poll(() => page.evaluate('navigator.clipboard.readText()'))
    .toBe(await page.textContent('.command code'));
  await page.click('#index summary');
  await page.click('#index a');
  await page.click('a[href="../"]');
  await page.waitForURL(`${url}/`);
  expect(troubles).toEqual([]);
});

test("check's file stands alone, and says so once it is old", async () => {
  const machine = await Machine.healthy();
  const file = join(machine.home, 'page.html');
  await runCli(['check', '--html', file, ...asWords(machine.flags)], { HOME: machine.home });
  const { page, troubles } = await open(pathToFileURL(file).href, DESKTOP);
  expect(await page.textContent('header')).toMatch(/claude-mem is working(?!.*is old)/s);
  await page.clock.setFixedTime(Date.now() + 8.5 * 3_600_000);
  await page.reload();
  expect([await page.textContent('#age'), troubles]).toEqual(['. This verdict is old: 8 h.', []]);
});
