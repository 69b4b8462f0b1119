// There is no Docker engine in the tests: a folder stands in for each stage, on the Node that the stage names.
import fs from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { NO_COMPILER, cleanCopy, expectWorkingCopy, shell } from '../support/installed.js';
import { pathWithNode } from '../support/node-releases.js';
import { forAllTests, scratchFolder } from '../support/scratch.js';

const linesOf = (file) =>
  fs
    .readFileSync(join(PACKAGE_ROOT, file), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'));

/** What .dockerignore lets through, of a clone that was made under umask 077. */
async function buildContext() {
  const [clone, context] = [cleanCopy(), scratchFolder()];
  for (const line of linesOf('.dockerignore').filter((pattern) => pattern.startsWith('!')))
    fs.cpSync(join(clone, line.slice(1)), join(context, line.slice(1)), { recursive: true });
  await shell('chmod -R go= .', context);
  return context;
}

async function replayDockerfile(context) {
  const stages = [];
  for (const line of linesOf('deploy/Dockerfile')) {
    const [instruction, ...words] = line.split(' ');
    const stage = stages.at(-1);
    const inStage = () => words.join(' ').replaceAll(/(?<=^|[ ="])\//g, `${stage.root}/`);
    switch (instruction) {
      case 'FROM': {
        const [, version] = /^node:(\d+\.\d+\.\d+)-/.exec(words[0]);
        stages.push({ root: scratchFolder(), version, environment: { PATH: pathWithNode(version) } });
        break;
      }
      case 'WORKDIR':
        stage.folder = inStage();
        fs.mkdirSync(stage.folder);
        break;
      case 'RUN':
        await shell(inStage(), stage.folder, { ...stage.environment, ...NO_COMPILER });
        break;
      case 'COPY': {
        const target = words.pop();
        const from = words[0] === '--from=build' ? (words.shift(), stages[0].root) : context;
        for (const source of words) {
          const copy = join(stage.folder, target, target.endsWith('/') ? basename(source) : '');
          fs.cpSync(join(from, source), copy, { recursive: true, verbatimSymlinks: true });
        }
        break;
      }
      case 'ENV':
        for (const [, name, value] of inStage().matchAll(/(\w+)=(\S+)/g)) stage.environment[name] = value;
        break;
      case 'ENTRYPOINT':
        stage.entrypoint = JSON.parse(inStage());
        break;
      case 'USER':
        break;
      default:
        throw new Error(`This test cannot replay ${instruction}.`);
    }
  }
  return stages.at(-1);
}

let image;

beforeAll(() =>
  forAllTests(async () => {
    process.umask(0o022);
    image = await replayDockerfile(await buildContext());
  }),
);

test("the Dockerfile's steps give a working program on its own Node, with no compiler", async () => {
  expect(await shell('node --version', image.folder, image.environment)).toBe(`v${image.version}\n`);
  // As the Compose demo runs it.
  await expectWorkingCopy(image.entrypoint, { ...image.environment, CLAUDE_MEM_EXPORTER_CONTAINER: 'false' });
});

test('any user can read the program, and write the state folder', async () => {
  expect(await shell('find . ! -perm -o=r -o -type d ! -perm -o=x', image.folder)).toBe('');
  expect(fs.statSync(image.environment.XDG_STATE_HOME).mode & 0o777).toBe(0o777);
});

test('the exporter is told that it is in a container', () => {
  expect(image.environment.CLAUDE_MEM_EXPORTER_CONTAINER).toBe('true');
});
