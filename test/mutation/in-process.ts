// Runs the tests of checks/ and judge/ that need no machine, in milliseconds: only those folders are loaded anew.
import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import ts from 'typescript';
import { expect } from 'vitest';

export const isReloaded = (path) => /\/(exporter|test)\/(checks|judge)\//.test(path);

const read = (path) => fs.readFileSync(path, 'utf8');
const locate = (name, from) =>
  name.startsWith('.') ? resolve(dirname(from), name.replace(/\.js$/, '.ts')) : name;

function compile(source) {
  const compilerOptions = { module: ts.ModuleKind.CommonJS, target: ts.ScriptTarget.ES2023 };
  return new Function('require', 'exports', ts.transpileModule(source, { compilerOptions }).outputText);
}

/** Returns a function that says whether a mutant, or the source as it is, passes these test files. */
export async function prepare(testFiles) {
  const [compiled, unchanging] = [new Map(), new Map()];
  async function visit(path) {
    if (compiled.has(path) || unchanging.has(path) || path === 'vitest') return;
    if (!isReloaded(path)) {
      const module = await import(path.endsWith('.ts') ? pathToFileURL(path).href : path);
      return void unchanging.set(path, { __esModule: true, ...module });
    }
    compiled.set(path, compile(read(path)));
    for (const { fileName } of ts.preProcessFile(read(path)).importedFiles)
      await visit(locate(fileName, path));
  }
  for (const path of testFiles) await visit(path);

  return (mutant, first) => {
    let testPath;
    // An asynchronous test starts a program, and is left to Vitest.
    const test = (_name, body) => body.constructor.name === 'AsyncFunction' || body();
    test.each = (rows) => (name, body) => rows.forEach((row) => test(name, body.bind(undefined, ...row)));
    const vitest = {
      test,
      expect: Object.assign((value) => expect(value), expect, { getState: () => ({ testPath }) }),
    };
    const loaded = new Map([...unchanging, ['vitest', vitest]]);
    function load(path) {
      if (loaded.has(path)) return loaded.get(path);
      loaded.set(path, {});
      const run = path === mutant?.path ? compile(mutant.code) : compiled.get(path);
      run((name) => load(locate(name, path)), loaded.get(path));
      return loaded.get(path);
    }
    try {
      for (testPath of testFiles.includes(first) ? [first, ...testFiles] : testFiles) load(testPath);
      return true;
    } catch (error) {
      if (!mutant) throw error;
      return false;
    }
  };
}
