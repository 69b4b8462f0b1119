// An alert's cases are written once, and run through the judge and through its real rule.
import { expect, test } from 'vitest';
import { isTimed } from '../../exporter/checks/outcomes.js';
import { findingsOf } from '../../exporter/judge/findings.js';
import { rulesFile } from '../../exporter/prometheus/rules-file.js';
import { testRules, withRules } from '../support/promtool.js';
import { MINUTE, NOW, judged, scrapeOf, withDefaults } from './scrapes.js';

export { DAY, HOUR, MINUTE, NOW, switchedOff, unreadable } from './scrapes.js';

export const RULE_OPTIONS = {
  runbookUrl: '',
  interval: 60_000,
  pending: 0,
  hold: 864e5,
  ignoredProjects: [],
};

/**
 * `fault` is the least that fails, as series and their values. `says` is in its finding, and `since` is its date.
 * Under each status (`failing`, `ok`, `not_applicable`, `recovering`, `too_early`, `unknown`, and `unseen`
 * for what does not apply only for lack of evidence) are named changes to the fault that give that status.
 * In a change, undefined removes a series, and `heldFor` says for how long a fault
 * has been seen where no series does. `judgedAs` is what the judge calls the cases that fire the rule.
 */
export function testAlert(definition, { fault, says, since, judgedAs = 'failing', ...statuses }) {
  const alert = withDefaults(definition);
  const wait = (alert.faults.find(isTimed)?.wait.duration ?? 0) / 1000;
  const cases = Object.entries({ ...statuses, failing: { 'the fault': {}, ...statuses.failing } }).flatMap(
    ([status, changes]) =>
      Object.entries(changes).map(([name, { heldFor = wait, ...change }]) => {
        const samples = scrapeOf({ ...fault, ...change });
        const { view, verdicts } = judged([alert], samples, { heldFor });
        return { name, status, heldFor, samples, view, verdict: verdicts[0] };
      }),
  );

  function throughTheJudge() {
    const statusOf = ({ status, isUnseen }) => (status === 'not_applicable' && isUnseen ? 'unseen' : status);
    expect(cases.map(({ name, verdict }) => [name, statusOf(verdict)])).toEqual(
      cases.map(({ name, status }) => [name, status === 'failing' ? judgedAs : status]),
    );
    const { verdict, view } = cases.find(({ name }) => name === 'the fault');
    expect(findingsOf(verdict, view).map(({ text }) => text)).toEqual([expect.stringContaining(says)]);
    expect(verdict.since).toBe(since);
    // With a collector off, nothing may keep the rule firing for ever.
    for (const { view: off } of cases.filter((one) => one.verdict.reason?.endsWith('collector is off')))
      expect(alert.below.filter(({ keepsFiring, where }) => keepsFiring && off.first(where))).toEqual([]);
  }

  async function throughTheRule() {
    const scrape = (samples) => ({
      samples: samples.map((sample) => ({ ...sample, name: sample.metric.name.replace('claude_mem_', '') })),
    });
    const firing = cases
      .filter(({ status }) => status === 'failing')
      .flatMap(({ name, view, verdict }) =>
        (judgedAs === 'failing' ? verdict.subjects : view.all(alert.when)).map(({ labels }) => [
          { ...labels, instance: name },
          1,
        ]),
      );
    await testRules({
      rules: withRules((rule) => ({ ...rule, annotations: undefined }), rulesFile([alert], RULE_OPTIONS)),
      start: (NOW - wait) * 1000,
      step: MINUTE,
      lives: Object.fromEntries(
        cases.map(({ name, heldFor, samples }) => [
          name,
          [...(heldFor < wait ? [[0]] : []), [wait - heldFor, scrape(samples)]],
        ]),
      ),
      queries: [
        {
          at: wait,
          query: 'sum without (alertname, alertstate, severity, failure, job) (ALERTS{alertstate="firing"})',
          expected: firing,
        },
      ],
    });
  }

  // Other tests import this file for its fault.
  if (expect.getState().testPath?.endsWith(`${alert.name}.test.ts`)) {
    test('the judge gives each case its status', throughTheJudge);
    test('the rule fires for the failing cases, and for no other', throughTheRule);
  }
  return { name: alert.name, fault };
}
