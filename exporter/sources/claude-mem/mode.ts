// An observation is injected only if its type is in the active mode, and one of its concepts is too.
import { join } from 'node:path';
import { z } from 'zod';
import { attempt } from '../../base/errors.js';
import { textList } from '../../base/values.js';
import { perScan } from '../cache.js';
import { readPlugin } from '../claude-code/plugin.js';
import { readJson } from '../host/files.js';
import { readSettings } from './settings.js';

const ids = z.array(z.object({ id: z.string() }).transform(({ id }) => id)).optional();
const modeFile = z.object({ observation_types: ids, observation_concepts: ids });

/** Undefined where the mode's file is out of sight, or in a form that is not understood. */
export const readMode = perScan((scan) => {
  const { dataDir, claudeDir } = scan.locations;
  const { file, has } = readSettings(scan);
  const plugin = attempt(readPlugin, scan);
  const copies = plugin?.cached.filter(({ version }) => plugin.expected.includes(version)) ?? [];
  const plugins = [
    ...copies.map(({ path }) => path),
    join(claudeDir, 'plugins/marketplaces/thedotmack/plugin'),
  ];
  const folders = [
    file.text('MODES_DIR') || [],
    [dataDir, ...plugins].map((one) => join(one, 'modes')),
  ].flat();
  const load = (name: string) =>
    folders.map((folder) => attempt(() => readJson(join(folder, `${name}.json`), modeFile))).find(Boolean);

  const name = file.text('MODE') || 'code';
  if (!/^[\w-]+$/.test(name)) return undefined;
  // `code--fr` is `code` with some of its parts replaced.
  const mode = { ...load(name.split('--')[0] ?? name), ...(name.includes('--') ? load(name) : {}) };
  const { observation_types: types, observation_concepts: concepts } = mode;
  if (!types || !concepts) return undefined;

  function wanted(setting: string, all: string[]): string[] {
    const listed = (has('contextFilters') && textList.parse(file.text(setting) ?? '', '')) || [];
    const valid = has('contextFiltersWithinMode') ? listed.filter((id) => all.includes(id)) : listed;
    return valid.length > 0 ? valid : all;
  }
  return {
    types,
    concepts,
    /** Old rows can hold one concept as plain text, in place of a list. */
    takesPlainConcept: has('plainTextConcepts'),
    wantedTypes: wanted('CONTEXT_OBSERVATION_TYPES', types),
    wantedConcepts: wanted('CONTEXT_OBSERVATION_CONCEPTS', concepts),
  };
});

export type Mode = NonNullable<ReturnType<typeof readMode>>;
