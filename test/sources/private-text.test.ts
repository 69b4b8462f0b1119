import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SourceError } from '../../exporter/base/errors.js';
import { DAY } from '../../exporter/base/time.js';
import { withNamesHidden } from '../../exporter/web/hidden-names.js';
import { asWords, runCli } from '../support/cli.js';
import { installOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';

test.each(['me:SECRET', 'me:a SECRET/with@signs'])(
  "the login %j in Chroma's host is sent, and never shown",
  async (login) => {
    const machine = await installOf(CURRENT);
    machine.writeSettings({
      CLAUDE_MEM_CHROMA_MODE: 'remote',
      CLAUDE_MEM_CHROMA_HOST: `${login}@127.0.0.1`,
      CLAUDE_MEM_CHROMA_PORT: String(machine.registry.port),
    });
    const said = JSON.stringify(await machine.check());
    expect(said).toContain(`http://127.0.0.1:${machine.registry.port} did not answer`);
    expect(said).not.toContain('SECRET');
    expect(machine.registry.requests.map(({ headers }) => headers.authorization)).toContain(
      `Basic ${btoa(login)}`,
    );
  },
);

test('no error quotes the login of a URL', () => {
  expect(new SourceError('cannot reach https://me:SECRET@example.test/a (EPIPE)').message).toBe(
    'cannot reach https://example.test/a (EPIPE)',
  );
});

test.each(['hash', 'drop'])(
  'under %s, no path on the page or in /check.json names a project',
  async (names) => {
    const machine = await Machine.healthy('acme');
    machine.addRows({ kind: 'observation', project: 'acme', at: machine.now - DAY });
    fs.mkdirSync(join(machine.claudeFolder('unstored'), 'memory'), { recursive: true });
    fs.symlinkSync('gone', join(machine.claudeFolder('unstored'), 'memory/MEMORY.md'));
    const pageWith = async (flags) => (await fetch((await machine.serve(flags)).url)).text();
    expect(await pageWith({})).toMatch(/acme.*unstored/s);
    const page = await pageWith({ 'projects.names': names });
    expect(page).toContain('/(hidden)/.claude/projects/(hidden)/memory/MEMORY.md is a link');
    expect(page).not.toMatch(/acme|unstored/);
    const { url } = await machine.serve({ 'projects.names': names });
    const json = await (await fetch(`${url}/check.json`)).text();
    expect([json.includes('/(hidden)/memory/'), /acme|unstored/.test(json)]).toEqual([true, false]);
  },
);

test('a project that is named like a tag or a word changes only paths', () => {
  const html = '<p>p in /code/p, /code/pp and /code/r&#38;d</p><script>a/p</script>';
  expect(withNamesHidden(html, ['p', 'r&d/main', ''])).toBe(
    '<p>p in /code/(hidden), /code/pp and /code/(hidden)</p><script>a/p</script>',
  );
});

test('control characters in a name or a path reach neither output', async () => {
  const name = 'a\u001B[2J\u009B1m\u007F\rb';
  const machine = await Machine.healthy(name);
  const rows = { kind: 'observation', project: name, at: machine.now - DAY, count: 30, isIndexed: false };
  machine.setMarks(name, { observations: machine.addRows(rows).at(-1) });
  const run = (...words) => runCli([...words, ...asWords(machine.flags)], { HOME: machine.home });
  const json = await run('check', '--json', `--check.record-file=${machine.database}/record`);
  const stranded = JSON.parse(json.stdout).checks.find(({ alert }) => alert === 'ClaudeMemRowsStranded');
  expect(stranded.findings[0].labels.project).toBe(name);
  const others = [await run('check', '--verbose'), await run('check', `--config.file=${name}`)];
  for (const { stdout, stderr } of [json, ...others]) expect(stdout + stderr).not.toMatch(/(?!\n)\p{Cc}/u);
});
