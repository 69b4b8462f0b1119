import { expect, test } from 'vitest';
import { funnelOf, unseenIn } from '../../exporter/judge/funnel.js';
import { look } from './looks.js';

const given = (outcome) => `contexts_7d{outcome="${outcome}"}`;
const WEEK = {
  'sessions_7d{project="a",state="captured"}': 3,
  'sessions_7d{project="b",state="captured"}': 2,
  'sessions_7d{project="b",state="missed"}': 1,
  observations_7d: 40,
  indexed_observations_7d: 30,
  [given('delivered')]: 4,
  [given('empty')]: 1,
  [given('unknown')]: 1,
  'searches_7d{outcome="ok"}': 7,
  'searches_7d{outcome="error"}': 9,
  'observer_tokens_7d{model="opus"}': 100,
  'observer_tokens_7d{model="haiku"}': 50,
  context_characters_7d: 401,
};
const funnel = (changes) => funnelOf(look('SettingsIgnored', { ...WEEK, ...changes }).view);

test('each stage counts its own, and one that was not seen has no figure', () => {
  const values = ({ stages, costs }) => [...stages, ...costs].map(({ value }) => value);
  expect(values(funnel())).toEqual([6, 5, 40, 30, 4, 7, 150, 100]);
  expect(values(funnel({ [given('delivered')]: 0 }))[4]).toBe(0);
  expect(values(funnel({ [given('delivered')]: 0, [given('empty')]: 0 }))[4]).toBeUndefined();
});

test('the first step without evidence is named', () => {
  expect(unseenIn(funnel())).toBeUndefined();
  expect(unseenIn(funnel({ observations_7d: 0, [given('delivered')]: 0 }))).toMatch(/no observation/);
  expect(unseenIn(funnel({ [given('delivered')]: 0 }))).toMatch(/given memory/);
});
