import { expect, test } from 'vitest';
import { DAY } from '../../exporter/base/time.js';
import { installOf } from '../support/installs.js';
import { Machine } from '../support/machine.js';
import { stopServer } from '../support/scratch.js';

test("models count all of the week's rows; tiers only this device's that name a model", async () => {
  const machine = await Machine.empty();
  machine.writeSettings({ CLAUDE_MEM_MODEL: 'claude-sonnet-4-6' });
  const add = (model, count, more) =>
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now - DAY, model, count, ...more });
  add('claude-haiku-4-5-20251001', 1);
  add('haiku', 2);
  add('sonnet', 4);
  add('gemini-flash', 1);
  add(undefined, 3);
  add('haiku', 9, { device: 'desktop' });
  add('opus', 50, { at: machine.now - 8 * DAY });
  const scrape = machine.exporter();

  const week = await scrape();
  expect(week.by('model', 'model_observations_7d')).toEqual({
    haiku: 11,
    sonnet: 4,
    unknown: 3,
    'claude-haiku-4-5-20251001': 1,
    'gemini-flash': 1,
  });
  expect(week.value('model_share_ratio', { model: 'sonnet' })).toBe(0.2);
  expect(week.by('tier', 'routing_tier_share_ratio')).toEqual({
    simple: 3 / 8,
    default: 4 / 8,
    other: 1 / 8,
  });
  machine.now += 7 * DAY;
  expect((await scrape()).by('tier', 'routing_tier_observations_7d')).toEqual({
    simple: 0,
    default: 0,
    other: 0,
  });
});

test("the week's rows are found wherever they lie among thousands of older ones", async () => {
  const machine = await Machine.empty();
  const add = (count, at) =>
    machine.addRows({ kind: 'observation', project: 'shop', model: 'haiku', isIndexed: false, count, at });
  for (const older of [0, 1022, 0, 3000]) {
    if (older) add(older, machine.now - 30 * DAY);
    add(1, machine.now - DAY);
  }
  add(500, machine.now - 30 * DAY);
  expect((await machine.scrape()).value('model_observations_7d')).toBe(4);
});

test('at most 20 models are named, and the total stays exact', async () => {
  const machine = await Machine.empty();
  for (let model = 0; model < 25; model++)
    machine.addRows({ kind: 'observation', project: 'shop', at: machine.now, model: `model-${model}` });
  const scrape = await machine.scrape();
  expect([scrape.all('model_observations_7d').length, scrape.value('model_observations_7d')]).toEqual([
    20, 25,
  ]);
});

const SONNET = { MODEL: 'claude-sonnet-4-6' };

test.each([
  ['a default install, which is Haiku on both sides', {}, 'claude', 0],
  ['Sonnet by default', SONNET, 'claude', 1],
  ['both tiers on the cheap model', { ...SONNET, TIER_SUMMARY_MODEL: 'haiku' }, 'claude', 1],
  ['an alias for the default', { MODEL: '$TIER:smart' }, 'claude', 1],
  ['an alias for the cheap model', { MODEL: '$TIER:fast' }, 'claude', 0],
  ['routing off', { ...SONNET, TIER_ROUTING_ENABLED: 'false' }, 'claude', 0],
  ['a JSON false, which claude-mem ignores', { ...SONNET, TIER_ROUTING_ENABLED: false }, 'claude', 1],
  ['no simple model', { ...SONNET, TIER_SIMPLE_MODEL: '' }, 'claude', 0],
  ['another provider', { ...SONNET, PROVIDER: 'gemini' }, 'gemini', 0],
  ['another provider that fell back to Claude', { ...SONNET, PROVIDER: 'gemini' }, 'claude', 1],
  ['another provider, with the worker stopped', { ...SONNET, PROVIDER: 'gemini' }, undefined, 0],
])('routing_expected for %s', async (_case, settings, provider, expected) => {
  const machine = await Machine.healthy();
  machine.writeSettings(
    Object.fromEntries(Object.entries(settings).map(([name, value]) => [`CLAUDE_MEM_${name}`, value])),
  );
  if (provider) machine.health.ai.provider = provider;
  else stopServer(machine.worker.server);
  expect((await machine.scrape()).value('routing_expected')).toBe(expected);
});

test.each([
  ['15.7.0', {}, 'claude', 'haiku', 0],
  ['13.26.0', { ...SONNET, TIER_ROUTING_ENABLED: false }, 'claude', SONNET.MODEL, 0],
  ['13.29.0', { OPENAI_COMPAT_MODEL: 'qwen' }, 'openai-compatible', 'qwen', 0],
  ['15.10.0', { ...SONNET, PROVIDER_BY_SOURCE: '{"codex":"codex"}' }, 'claude', SONNET.MODEL, 0],
  ['15.10.0', { ...SONNET, PROVIDER_BY_SOURCE: '{}' }, 'claude', SONNET.MODEL, 1],
])('routing on %s with %j', async (version, settings, provider, model, expected) => {
  const machine = await installOf(version, settings);
  machine.health.ai.provider = provider;
  const scrape = await machine.scrape();
  expect(scrape.all('routing_info')).toMatchObject([{ labels: { provider, default_model: model } }]);
  expect(scrape.value('routing_expected')).toBe(expected);
});

test("a batch's tokens count once, also after its first row is deleted", async () => {
  const machine = await Machine.empty();
  machine.writeSettings({ CLAUDE_MEM_MODEL: 'sonnet' });
  const batch = {
    kind: 'observation',
    project: 'shop',
    at: machine.now - DAY,
    model: 'sonnet',
    session: 'one',
  };
  machine.addRows({ ...batch, count: 3, tokens: 100 });
  machine.addRows({ ...batch, count: 2, tokens: 60, project: 'blog', model: 'haiku', session: 'two' });
  machine.addRows({ ...batch, count: 2, tokens: 1000, at: machine.now - 8 * DAY });
  machine.addRows({ ...batch, kind: 'summary', tokens: 40 });
  const exporter = machine.exporter();
  for (const change of ['SELECT 1', 'DELETE FROM observations WHERE id = 1']) {
    machine.sql(change);
    const scrape = await exporter();
    expect(scrape.by('model', 'observer_tokens')).toEqual({ sonnet: 1100, haiku: 60, unknown: 40 });
    expect(scrape.by('model', 'observer_tokens_7d')).toEqual({ sonnet: 100, haiku: 60, unknown: 40 });
    expect(scrape.by('project', 'project_observer_tokens_7d')).toEqual({ shop: 140, blog: 60 });
    expect(scrape.value('routing_default_token_share_ratio')).toBe(0.5);
  }
});
