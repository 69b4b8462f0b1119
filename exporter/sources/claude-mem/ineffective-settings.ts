// Values that claude-mem accepts without a word, and that do not do what they seem to.
import { type Settings, namesServer } from './settings.js';

export const PROBLEMS = {
  not_the_string_false: 'only the string "false" turns it off',
  not_the_string_true: 'only the string "true" turns it on',
  not_remote: 'only "remote", in lower case, selects a server',
  no_server: 'the server lacks a key or a project id, or does not answer, so hooks use the local worker',
  provider_unusable: 'that provider is unknown or has no key, so the worker uses Claude',
  alias_unresolved:
    'the $TIER aliases are fast, smart, simple and summary, and work only in CLAUDE_MEM_MODEL',
  star_stops_at_slash: 'a * stops at slashes, so a pattern for any parent folder begins with **/',
  matches_no_folder: 'braces are taken literally, and no path ends in a slash',
  release_too_old: 'the installed release does not have it yet',
  hooks_only: 'it works only as "1" under "env" in Claude Code\'s settings',
  shadowed: 'the file has an "env" object, and keys outside it are ignored',
};

export interface IneffectiveSetting {
  setting: string;
  problem: keyof typeof PROBLEMS;
}

const MOST_SHADOWED = 10;

/** Today's documentation names these, and older releases pass over them. */
const CAME_WITH = new Map([
  ['OBSERVER_ENABLED', '15.10.0'],
  ['WORKER_URL', '15.9.0'],
  ['WORKER_AUTOSTART', '13.29.0'],
  ['IDLE_EXIT_SEC', '13.32.0'],
  ['DISABLE_OBSERVATION', '13.29.0'],
  ['DISABLE_TOOL_HOOKS', '13.29.0'],
  ['DISABLE_SUMMARY', '13.38.0'],
]);

export function findIneffective(
  settings: Settings,
  runningProvider: string | undefined,
): IneffectiveSetting[] {
  const { file, chroma } = settings;
  const reads = (name: string, pattern: RegExp) => pattern.test(String(file.written(name)));
  const seemsOff = (name: string) => reads(name, /^\s*(false|0|no|off|disabled)\s*$/i);
  const seemsOn = (name: string) => reads(name, /^\s*(true|1|yes|on)\s*$/i);
  const isKnown = (name: string) => settings.hasRelease(CAME_WITH.get(name) ?? '0.0.0');
  const isChanged = (name: string) =>
    /_(ENABLED|AUTOSTART)$/.test(name) ? seemsOff(name) : !seemsOff(name) && Boolean(file.written(name));
  const isStillOn = (name: string) =>
    isKnown(name) &&
    seemsOff(name) &&
    file.text(name) !== 'false' &&
    !(file.written(name) === false && settings.hasRelease('13.26.0'));

  const suspects: [IneffectiveSetting['problem'], string[], (name: string) => boolean][] = [
    ['not_the_string_false', ['CHROMA_ENABLED', 'TIER_ROUTING_ENABLED', 'OBSERVER_ENABLED'], isStillOn],
    [
      'not_the_string_true',
      ['CHROMA_SSL'],
      (name) => seemsOn(name) && typeof chroma === 'object' && !chroma.origin.startsWith('https'),
    ],
    ['not_remote', ['CHROMA_MODE'], (name) => chroma === 'local' && reads(name, /remote|http|cloud|server/i)],
    ['no_server', ['RUNTIME'], () => namesServer(file) && settings.isCaptureLocal],
    // Newer releases also fall back to Claude while another provider's quota is spent.
    [
      'provider_unusable',
      ['PROVIDER'],
      () => runningProvider === 'claude' && settings.provider !== 'claude' && !settings.hasRelease('13.37.0'),
    ],
    ['alias_unresolved', ['TIER_SIMPLE_MODEL', 'TIER_SUMMARY_MODEL'], (name) => reads(name, /^\$TIER:/)],
    ['alias_unresolved', ['MODEL'], () => settings.defaultModel.startsWith('$TIER:')],
    ['star_stops_at_slash', ['EXCLUDED_PROJECTS'], (name) => reads(name, /(^|,)\s*\*\//)],
    ['matches_no_folder', ['EXCLUDED_PROJECTS'], (name) => reads(name, /\{[^}]*,.*\}|\/\s*(,|$)/)],
    ['release_too_old', [...CAME_WITH.keys()], (name) => !isKnown(name) && isChanged(name)],
    [
      'hooks_only',
      ['DISABLE_OBSERVATION', 'DISABLE_TOOL_HOOKS', 'DISABLE_SUMMARY'],
      (name) =>
        isKnown(name) &&
        seemsOn(name) &&
        (name === 'DISABLE_SUMMARY' ? settings.isSummarising : settings.isObserving),
    ],
    [
      'shadowed',
      file.shadowed.filter((name) => /^[A-Z_]{1,60}$/.test(name)).slice(0, MOST_SHADOWED),
      () => true,
    ],
  ];
  return suspects.flatMap(([problem, names, isIneffective]) =>
    names.filter(isIneffective).map((name) => ({ setting: `CLAUDE_MEM_${name}`, problem })),
  );
}
