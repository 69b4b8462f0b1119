// npm run mutate -- [--quick] [FOLDER or FILE…]: lists the mutants that no test notices. It changes no file.
import fs from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createVitest } from 'vitest/node';
import { isReloaded, prepare } from './in-process.js';
import { mutantsOf, withProbes } from './mutants.js';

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
  {
    config: false,
    watch: false,
    reporters: [{}],
    bail: 1,
    maxWorkers: 1,
    testTimeout: 60_000,
    silent: true,
    setupFiles: [join(import.meta.dirname, 'reached.ts')],
  },
  {
    plugins: [{ name: 'mutant', enforce: 'pre', load: (id) => (id === current?.path ? current.code : null) }],
  },
);
await vitest.standalone();

/** Gives the tests that ran, or undefined where one failed. */
async function runInVitest(mutant, file, testIds) {
  for (const one of [current, mutant]) if (one) vitest.invalidateFile(one.path);
  current = mutant;
  const specification = vitest.getRootProject().createSpecification(file, { testIds });
  const { testModules } = await vitest.runTestSpecifications([specification]);
  const module = testModules.find(({ moduleId }) => moduleId === file);
  return module.state() === 'passed' ? [...module.children.allTests('passed')] : undefined;
}

/** For each mutant, the tests that can notice it, the quickest file first. */
async function testsFor(path, mutants) {
  const runs = mutants.map(() => []);
  const probed = isReloaded(path) ? undefined : { path, code: withProbes(read(path), mutants) };
  for (const file of values.quick ? [] : slowTestsOf(path)) {
    const tests = await runInVitest(probed, file);
    if (!tests) throw new Error(`${file} fails with no mutant.`);
    runs.forEach((own, number) => {
      const reaching = tests.filter((test) => !probed || test.meta().reached[number]);
      const duration = reaching.reduce((sum, test) => sum + test.diagnostic().duration, 0);
      if (reaching.length > 0) own.push({ file, testIds: reaching.map(({ id }) => id), duration });
    });
  }
  return runs.map((own) => own.sort((a, b) => a.duration - b.duration));
}

async function survives(mutant, runs) {
  for (const { file, testIds } of runs) if (!(await runInVitest(mutant, file, testIds))) return false;
  return true;
}

const passesInProcess = await prepare(quickTests);
passesInProcess();
const sources = (positionals.length > 0 ? positionals : ['exporter/checks', 'exporter/judge']).flatMap(
  (given) => filesIn(given, '.ts').filter((path) => given.includes('repairs') || !path.includes('/repairs/')),
);
let [count, survivors] = [0, 0];
for (const path of sources) {
  const all = mutantsOf(path, read(path));
  count += all.length;
  const mutants = all.filter((mutant) => !isReloaded(path) || passesInProcess(mutant, ownTest(path)));
  const runs = mutants.length > 0 ? await testsFor(path, mutants) : [];
  for (const [number, mutant] of mutants.entries()) {
    if (!(await survives(mutant, runs[number]))) continue;
    survivors++;
    console.log(`${relative('.', path)}:${mutant.line}  ${mutant.change}`);
  }
}
console.log(`${count} mutants, ${count - survivors} killed, ${survivors} survived.`);
await vitest.close();
process.exit(0);
