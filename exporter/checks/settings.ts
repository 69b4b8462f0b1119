import { settings } from '../collectors/settings.js';
import { select } from '../metrics/expression.js';
import { PROBLEMS } from '../sources/claude-mem/ineffective-settings.js';
import { type Circumstance, type Failure, defineAlert } from './alert.js';
import { correctSetting, mendSettings } from './repairs/store.js';

export const captureElsewhere: Circumstance = {
  where: select(settings.metrics.captureLocal).is(0),
  because: 'the settings send capture elsewhere',
};

const settingsIgnored = defineAlert(
  {
    name: 'ClaudeMemSettingsIgnored',
    severity: 'warning',
    summary: 'claude-mem cannot parse its settings, and runs on its defaults.',
  },
  {},
  () => ({
    firesWhen: "claude-mem's settings.json is not valid JSON",
    when: select(settings.metrics.parsable).is(0),
    describe: () => 'settings.json is not valid JSON, so claude-mem ignores all of it.',
    repairs: [{ repair: mendSettings }],
  }),
);

const settingIneffective = defineAlert(
  {
    name: 'ClaudeMemSettingIneffective',
    severity: 'info',
    summary: 'A setting does not do what it seems to.',
  },
  {},
  () => ({
    firesWhen: 'a setting has a value that claude-mem reads otherwise than it seems',
    when: select(settings.metrics.ineffective),
    describe: ({ label }) => `${label('setting')} in settings.json does not do what it seems to.`,
    detail: ({ label }) => `The reason: ${new Map(Object.entries(PROBLEMS)).get(label('problem')) ?? ''}.`,
    repairs: [{ repair: correctSetting }],
  }),
);

export const settingsFailure: Failure = {
  name: 'settings',
  figures: () => 'valid, with no value known to be ignored',
  alerts: [settingsIgnored, settingIneffective],
};
