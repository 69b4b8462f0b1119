import { defineAlert, failing, notApplicable } from '../alert.js';
import { mendHost, speedUpObserver } from '../repairs/observer.js';
import { absent, dropped } from '../series.js';
import { OBSERVER_CAUSES } from './failure.js';

const work = (reason: string) => dropped.work.where({ reason });

const WHAT: Partial<Record<string, string>> = {
  expired_inputs: 'They are tool calls that waited too long for the observer.',
  abandoned_sessions: 'They are sessions whose observer the worker gave up on.',
  prompts_only: 'They are prompts with no observation or summary, while other hosts get theirs.',
};

export const workDropped = defineAlert({
  name: 'ClaudeMemWorkDropped',
  severity: 'warning',
  summary: 'Part of the work never becomes memory.',
  causedBy: ['ClaudeMemCaptureStalled', ...OBSERVER_CAUSES],
  thresholds: { inputs: 20, sessions: 1, prompts: 20 },
  outcomes: ({ inputs, sessions, prompts }) => [
    failing([work('expired_inputs').atLeast(inputs), `the worker has let ${inputs} or more inputs expire`]),
    failing([work('abandoned_sessions').atLeast(sessions), `it has abandoned ${sessions} or more sessions`]),
    failing([
      work('prompts_only').atLeast(prompts),
      `one host has stored ${prompts} or more prompts and nothing else`,
    ]),
    notApplicable([absent(dropped.work), 'the worker counts no dropped work, and one host is in use']),
  ],
  describe: ({ number, label }) =>
    `${number('items', dropped.work)} items of work were dropped (${label('reason')}, host: ${label('host')}).`,
  detail: ({ label }) => WHAT[label('reason')] ?? '',
  repairs: [{ repair: mendHost, where: work('prompts_only') }, { repair: speedUpObserver }],
});
