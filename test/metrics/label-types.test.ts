import { join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { scratchFile } from '../support/scratch.js';

const from = (name) => JSON.stringify(join(PACKAGE_ROOT, `exporter/metrics/${name}.js`));

test('a wrong label name does not compile', () => {
  const lines = [
    `import { select } from ${from('expression')};`,
    `import { Reading, gauge } from ${from('metric')};`,
    "const rows = gauge('rows', 'Rows.', ['kind', 'project']);",
    "select(rows, { kind: 'prompt' }).sumBy('project');",
    "select(rows, { knid: 'prompt' });",
    "select(rows).sumBy('projcet');",
    "select(rows).sumBy('kind').maxBy('project');",
    "new Reading().set(rows, 1, { kind: 'prompt' });",
  ];
  const file = scratchFile('labels.mts', lines.join('\n'));
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib: ['lib.es2023.d.ts'], types: [] };
  const program = ts.createProgram([file], options);
  const source = program.getSourceFile(file);
  const refused = program
    .getSemanticDiagnostics(source)
    .map(({ start }) => lines[source.getLineAndCharacterOfPosition(start).line]);
  expect(refused).toEqual(lines.slice(4));
});
