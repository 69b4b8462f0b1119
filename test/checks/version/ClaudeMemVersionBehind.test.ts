import { versionBehind } from '../../../exporter/checks/version/ClaudeMemVersionBehind.js';
import { DAY, NOW, testAlert } from '../harness.js';

const behind = (releases, age) => ({
  version_releases_behind: releases,
  version_behind_since_timestamp_seconds: age && NOW - age,
});

export default testAlert(versionBehind, {
  fault: {
    'version_latest_info{version="13.25.4"}': 1,
    'version_info{source="installed",version="13.25.3"}': 1,
    ...behind(1, 30 * DAY),
  },
  says: 'It is on 13.25.3, and 13.25.4 is out (days behind: 30)',
  since: NOW - 30 * DAY,
  failing: { 'many releases, sooner': behind(10, 21 * DAY), 'many releases with no date': behind(10) },
  ok: {
    'not as old': behind(1, 30 * DAY - 1),
    'no release behind': behind(0, 30 * DAY),
    'a release fewer': behind(9, 21 * DAY),
    'many, but not as old': behind(10, 21 * DAY - 1),
    'few, with no date': behind(9),
  },
  unknown: { 'no version is known': behind() },
});
