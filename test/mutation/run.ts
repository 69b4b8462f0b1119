// npm run mutate -- [--quick] [FOLDER or FILE…]: lists the mutants that no test notices. It changes no file.
import fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createVitest } from 'vitest/node';
import { isReloaded, prepare } from './in-process.js';
import { mutantsOf } from './mutants.js';

const { values, positionals } = parseArgs({
  options: { quick: { type: 'boolean' } },
  allowPositionals: true,
});
const read = (path) => fs.readFileSync(path, 'utf8');
const filesIn = (path, ending) =>
  (fs.statSync(path).isFile()
    ? [path]
    : fs.readdirSync(path, { recursive: true }).map((name) => join(path, name))
  )
    .filter((name) => name.endsWith(ending))
    .map((name) => resolve(name));

const ownTest = (path) => resolve('test', relative('exporter', path).replace(/\.ts$/, '.test.ts'));
const quickTests = ['test/judge', 'test/checks']
  .flatMap((folder) => filesIn(folder, '.test.ts'))
  .filter((path) => !read(path).includes('support/machine.js'));

/** What Vitest runs for a file: its own test file if there is more to run of it, or else its folder's but the slow properties. */
function slowTestsOf(path) {
  const own = ownTest(path);
  if (fs.existsSync(own)) return quickTests.includes(own) && !path.includes('/ClaudeMem') ? [] : [own];
  return isReloaded(path)
    ? []
    : filesIn(join('test', relative('exporter', path).split(/[\\/]/)[0]), '.test.ts').filter(
        (test) => !read(test).includes('fast-check'),
      );
}

let current;
const vitest = await createVitest(
  'test',
  { config: false, watch: false, reporters: [{}], bail: 1, maxWorkers: 1, testTimeout: 30_000, silent: true },
  {
    plugins: [{ name: 'mutant', enforce: 'pre', load: (id) => (id === current?.path ? current.code : null) }],
  },
);
await vitest.standalone();

/** The tests that have killed a mutant, the latest first. */
let killers = [];

async function passesInVitest(mutant, files) {
  for (const one of [current, mutant]) if (one) vitest.invalidateFile(one.path);
  current = mutant;
  // Neighbouring mutants mostly fail the same test, and a few tests kill most of the rest.
  const known = mutant ? killers.filter(({ file }) => files.includes(file)) : [];
  const knownIn = (file) => known.flatMap((killer) => (killer.file === file ? killer.testIds : []));
  const runs = [
    ...known.slice(0, 1),
    ...files.map((file) => ({ file, testIds: knownIn(file) })).filter(({ testIds }) => testIds.length > 0),
    ...files.map((file) => ({ file })),
  ];
  for (const { file, testIds } of runs) {
    const { testModules } = await vitest.runTestSpecifications([
      vitest.getRootProject().createSpecification(file, { testIds }),
    ]);
    const module = testModules.find(({ moduleId }) => moduleId === file);
    if (module.state() === 'passed') continue;
    const [failed] = module.children.allTests('failed');
    if (failed)
      killers = [
        { file, testIds: [failed.id] },
        ...killers.filter(({ testIds }) => testIds[0] !== failed.id),
      ];
    return false;
  }
  return true;
}

const passesInProcess = await prepare(quickTests);
passesInProcess();
const sound = new Set();
const sources = (positionals.length > 0 ? positionals : ['exporter/checks', 'exporter/judge']).flatMap(
  (given) => filesIn(given, '.ts').filter((path) => given.includes('repairs') || !path.includes('/repairs/')),
);
const mutants = sources.flatMap((path) => mutantsOf(path, read(path)));
let survivors = 0;
for (const mutant of mutants) {
  if (isReloaded(mutant.path) && !passesInProcess(mutant, ownTest(mutant.path))) continue;
  const files = values.quick ? [] : slowTestsOf(mutant.path);
  for (const file of files.filter((one) => !sound.has(one))) {
    if (!(await passesInVitest(undefined, [file]))) throw new Error(`${file} fails with no mutant.`);
    sound.add(file);
  }
  if (!(await passesInVitest(mutant, files))) continue;
  survivors++;
  console.log(`${relative('.', mutant.path)}:${mutant.line}  ${mutant.change}`);
}
console.log(`${mutants.length} mutants, ${mutants.length - survivors} killed, ${survivors} survived.`);
await vitest.close();
process.exit(0);
