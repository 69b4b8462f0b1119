import { shellWord } from '../../base/shell.js';
import type { Expression, View } from '../../metrics/expression.js';
import type { Setup } from '../../sources/setup.js';

/** One machine as advice sees it. A rule or a runbook serves any machine, and so has no `view`. */
export interface Situation extends Setup {
  view?: View;
}

export interface Advice {
  /** Shell lines that run as printed. A step done by hand, or by waiting, has none. */
  commands?: string[];
  note?: string;
  /** What the commands delete. */
  deletes?: string;
  /** They stop the worker, which drops its queue. */
  stopsWorker?: boolean;
}

export interface Repair {
  title: string;
  advise: (situation: Situation) => Advice;
  /** What must come before it. */
  needs?: (situation: Situation) => Repair[];
  /** What it makes needless. */
  includes?: Repair[];
  /** How to see that it took. */
  confirm: string;
  /** For a runbook: when it is the one to take, and what of it no test has run. */
  when?: string;
  untried?: string;
}

export const STOP_WARNING = 'Stopping the worker drops its queue, so close Claude Code first.';

/** A plan says `STOP_WARNING` once, and a step that stands alone says it itself. */
export const noteOf = ({ note, deletes, stopsWorker }: Advice, { withStop = false } = {}): string =>
  [note, deletes && `This deletes ${deletes}.`, withStop && stopsWorker && STOP_WARNING]
    .filter(Boolean)
    .join(' ');

/** True where it is not known, so that a runbook lists every command. */
export const mayHold = ({ view }: Situation, expression: Expression): boolean =>
  !view || view.first(expression) !== undefined;

export const labelsOf = <Label extends string>(
  { view }: Situation,
  expression: Expression<Label>,
  label: NoInfer<Label>,
): string[] => view?.all(expression).map(({ labels }) => labels[label] ?? '') ?? [];

const withVariables = ({ variables }: Situation, command: string) =>
  [...variables.map(([name, value]) => `${name}=${shellWord(value)}`), command].join(' ');

export const claudeMem = (situation: Situation, verb: string, tag = ''): string =>
  withVariables(situation, `npx claude-mem${tag} ${verb}`);

export const claudePlugin = (situation: Situation, words: string): string =>
  withVariables(situation, `claude plugin ${words}`);

/** One line, so that nothing is touched unless the worker did stop. */
export const whileStopped = (situation: Situation, ...steps: string[]): string =>
  [claudeMem(situation, 'stop'), ...steps, claudeMem(situation, 'start')].join(' && ');

/** Changes one value of a JSON file, and not a byte besides. */
export const replaceValue = (file: string, key: string, from: string, to: string): string =>
  `perl -0pi -e 's/"${key}"\\s*:\\s*\\K${from}/${to}/g' ${shellWord(file)}`;
