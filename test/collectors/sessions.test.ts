import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exclusions } from '../../exporter/sources/claude-mem/project-name.js';
import { readSettingsFile } from '../../exporter/sources/claude-mem/settings-file.js';
import { interpretSettings } from '../../exporter/sources/claude-mem/settings.js';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { addClaudeSettings, installOf, makeUnreadable, prefixed, valuesOf } from '../support/installs.js';
import { CURRENT, Machine } from '../support/machine.js';
import { eventually, scratchFolder, stopServer } from '../support/scratch.js';

const settingsOf = (version, settings) =>
  interpretSettings(readSettingsFile(scratchFolder(), prefixed(settings)), version, {});
const transcriptOf = (machine, project, id) => join(machine.claudeFolder(project), `${id}.jsonl`);

test('a run of missed sessions is counted from the last captured one', async () => {
  const machine = await Machine.healthy();
  const capture = (at) =>
    machine.addRows({ kind: 'prompt', project: 'blog', at, session: machine.addTranscript('blog', at) });
  machine.addTranscript('blog', machine.now - 9 * HOUR);
  capture(machine.now - 8 * HOUR);
  for (const hours of [5, 4, 3]) machine.addTranscript('blog', machine.now - hours * HOUR);
  const scrape = machine.exporter();

  const before = await scrape();
  expect(before.by('state', 'sessions_7d', { project: 'blog' })).toEqual({ captured: 1, missed: 4 });
  expect(before.by('project', 'sessions_missed_in_a_row')).toEqual({ blog: 3, shop: 0 });
  expect(before.value('last_missed_session_timestamp_seconds', { project: 'blog' })).toBe(
    (machine.now - 3 * HOUR) / 1000,
  );
  capture(machine.now);
  expect((await scrape()).value('sessions_missed_in_a_row')).toBe(0);
});

test('a session that the user deleted from claude-mem was not missed', async () => {
  const machine = await Machine.healthy();
  const [deleted] = [3, 2].map((hours) => machine.addTranscript('blog', machine.now - hours * HOUR));
  machine.sql(`CREATE TABLE deleted_content_sessions AS SELECT '${deleted}' AS content_session_id`);
  expect((await machine.scrape()).by('state', 'sessions_7d', { project: 'blog' })).toEqual({
    captured: 1,
    missed: 1,
  });
});

test("a project can be excluded from Claude Code's settings too", async () => {
  const machine = await Machine.healthy();
  machine.addTranscript('blog', machine.now - HOUR);
  addClaudeSettings(machine, { env: prefixed({ EXCLUDED_PROJECTS: 'blog' }) });
  expect((await machine.scrape()).value('missed_sessions_7d')).toBe(0);
});

const rename = (name) => (machine, at) => {
  const path = join(machine.claudeFolder('blog'), name);
  const id = machine.addTranscript('blog', at, { sessionId: undefined });
  machine.write(path, fs.readFileSync(transcriptOf(machine, 'blog', id)));
  fs.rmSync(transcriptOf(machine, 'blog', id));
};
const withFields = (fields) => (machine, at) => machine.addTranscript('blog', at, fields);
const after = (change) => (machine, at) => (machine.addTranscript('blog', at), change(machine));

test.each([
  ['a subagent', rename('session/subagents/one.jsonl')],
  ['an agent file', rename('agent-1.jsonl')],
  ['a sidechain', withFields({ isSidechain: true })],
  ['an SDK run', withFields({ entrypoint: 'sdk-ts' })],
  ['a fork', withFields({ sessionId: 'the-original' })],
  ['a branch that got no prompt of its own', withFields({ forkedFrom: { sessionId: 'parent' } })],
  ['what /clear leaves', withFields({ isMeta: true })],
  ['a local command', withFields({ message: { content: '<command-name>/login</command-name>' } })],
  ['bookkeeping only', withFields({ type: 'summary' })],
  [
    'the observer',
    (machine, at) => machine.addTranscript('blog', at, { cwd: join(machine.dataDir, 'observer-sessions') }),
  ],
  ['a session that has just begun', (machine) => machine.addTranscript('blog', machine.now - 5 * MINUTE)],
  ['a session of last month', (machine) => machine.addTranscript('blog', machine.now - 8 * DAY)],
  [
    'an excluded project',
    after((machine) => machine.writeSettings({ CLAUDE_MEM_EXCLUDED_PROJECTS: 'other, ~/code/bl*' })),
  ],
  [
    'a session from before the install',
    after((machine) => machine.installPlugin(CURRENT, 'user', machine.now - HOUR)),
  ],
  [
    'capture that goes to a server',
    after((machine) =>
      machine.writeSettings(prefixed({ RUNTIME: 'server', SERVER_API_KEY: 'key', SERVER_PROJECT_ID: 'id' })),
    ),
  ],
])('%s is not a missed session', async (_case, make) => {
  const machine = await Machine.healthy();
  make(machine, machine.now - 2 * HOUR);
  const scrape = await machine.scrape();
  expect([
    scrape.failed,
    scrape.all('sessions_7d', { state: 'missed' }).filter(({ value }) => value > 0),
  ]).toEqual([[], []]);
});

test.each([
  ['*/scratchpad/*', '/home/me/scratchpad/a', false],
  ['**/scratchpad/**', '/home/me/scratchpad/a/b', true],
  ['~/work', '/home/me/work', true],
  ['~/work', '/home/me/work/child', false],
  ['client-?', '/srv/client-a', true],
  ['Client-a', '/srv/client-a', false],
  ['[ab]', '/srv/a', false],
  ['{a,b}.c', '/srv/b}.c', true],
  ['~/work/**', '/home/me/work', false, true],
  ['~/**/work', '/home/me/work', false, true],
  ['~/work/**', '/home/me/workshop', false],
])('the exclusion %s on %s gives %s', (pattern, cwd, ...[older, newer = older]) => {
  const excludes = (version) =>
    exclusions(settingsOf(version, { EXCLUDED_PROJECTS: pattern }), '/home/me', []);
  expect([excludes('13.39.0')(cwd), excludes('13.40.0')(cwd)]).toEqual([older, newer]);
});

test('a missed session is named after its repository or worktree', async () => {
  const machine = await Machine.healthy();
  machine.write(join(machine.home, 'code/blog/.git/HEAD'), '');
  machine.write(
    join(machine.home, 'code/draft/.git'),
    `gitdir: ${machine.home}/code/blog/.git/worktrees/draft\n`,
  );
  for (const folder of ['blog/src', 'draft', 'gone']) machine.addTranscript(folder, machine.now - HOUR);
  expect((await machine.scrape()).by('project', 'sessions_missed_in_a_row')).toEqual({
    blog: 1,
    'blog/draft': 1,
    gone: 1,
    shop: 0,
  });
});

test('the head of a 9 GB transcript is read once, and an empty one is read again when it grows', async () => {
  const machine = await Machine.healthy();
  const [huge, late] = ['huge', 'late'].map((project) =>
    transcriptOf(machine, project, machine.addTranscript(project, machine.now - HOUR)),
  );
  fs.truncateSync(huge, 9e9);
  const prompt = fs.readFileSync(late);
  fs.writeFileSync(late, '');
  const scrape = machine.exporter();
  expect((await scrape()).by('project', 'sessions_missed_in_a_row')).toEqual({ huge: 1, shop: 0 });

  fs.writeFileSync(huge, 'no longer a transcript');
  fs.writeFileSync(late, prompt);
  expect((await scrape()).by('project', 'sessions_missed_in_a_row')).toEqual({ huge: 1, late: 1, shop: 0 });
});

test('many transcripts are scanned again in the background, not by the scrape', async () => {
  const machine = await Machine.healthy();
  for (let session = 0; session < 600; session++) machine.addTranscript('blog', machine.now - HOUR);
  const scrape = machine.exporter();
  const missed = async () => (await scrape()).value('sessions_missed_in_a_row');
  expect(await missed()).toBe(600);
  machine.addTranscript('blog', machine.now - HOUR);
  expect(await missed()).toBe(600);
  machine.now += 5 * MINUTE;
  await eventually(async () => expect(await missed()).toBe(601));
});

test('a headless run is missed like any other, and a branch from its own first prompt on', async () => {
  const machine = await Machine.healthy();
  machine.addTranscript('script', machine.now - HOUR, { entrypoint: 'sdk-cli' });
  const id = machine.addTranscript('blog', machine.now - 9 * HOUR, { forkedFrom: { sessionId: 'parent' } });
  const path = transcriptOf(machine, 'blog', id);
  const scrape = machine.exporter();
  expect((await scrape()).by('project', 'sessions_missed_in_a_row')).toEqual({ script: 1, shop: 0 });

  const copied = JSON.parse(fs.readFileSync(path, 'utf8').split('\n')[1]);
  const timestamp = new Date(machine.now - HOUR).toISOString();
  fs.appendFileSync(path, `${JSON.stringify({ ...copied, forkedFrom: undefined, timestamp })}\n`);
  expect((await scrape()).value('last_missed_session_timestamp_seconds', { project: 'blog' })).toBe(
    (machine.now - HOUR) / 1000,
  );
});

test('unreadable transcripts and folders are counted, hide no other, and are read once they can be', async () => {
  const machine = await Machine.healthy();
  const [id] = ['blog', 'blog', 'closed'].map((project) =>
    machine.addTranscript(project, machine.now - HOUR),
  );
  const lostAndFound = join(machine.claudeDir, 'projects/lost+found');
  fs.mkdirSync(lostAndFound);
  const undo = makeUnreadable(
    transcriptOf(machine, 'blog', id),
    machine.claudeFolder('closed'),
    lostAndFound,
  );
  const scrape = machine.exporter();
  const figures = async () => valuesOf(await scrape(), 'missed_sessions_7d', 'transcripts_unreadable');
  expect(await figures()).toEqual([1, 2]);
  undo();
  expect(await figures()).toEqual([3, 0]);
});

test('where no transcript can be read, sessions are unknown', async () => {
  const machine = await Machine.healthy();
  makeUnreadable(machine.claudeFolder('shop'));
  expect((await machine.scrape()).errors.get('sessions').message).toContain('EACCES');
});

test('transcripts first seen while the clock was ahead show once it is put back', async () => {
  const machine = await Machine.healthy();
  machine.addTranscript('blog', machine.now - HOUR);
  const scrape = machine.exporter();
  machine.now += 400 * DAY;
  expect((await scrape()).value('missed_sessions_7d')).toBe(0);
  machine.now -= 400 * DAY;
  expect((await scrape()).value('missed_sessions_7d')).toBe(1);
});

test('a repository that turns the plugin off is missed, but is no sign against the worker', async () => {
  const machine = await Machine.healthy();
  machine.write(join(machine.home, 'code/off/.claude/settings.json'), { disableAllHooks: true });
  for (const project of ['off', 'off', 'blog']) machine.addTranscript(project, machine.now - 30 * MINUTE);
  expect(valuesOf(await machine.scrape(), 'missed_sessions_7d', 'unrecorded_sessions')).toEqual([3, 1]);
});

test('a repository that turns the plugin off between two scrapes is seen to', async () => {
  const machine = await Machine.healthy();
  const scrape = machine.exporter();
  for (const project of ['off', 'off', 'blog']) machine.addTranscript(project, machine.now - 30 * MINUTE);
  expect((await scrape()).value('unrecorded_sessions')).toBe(3);
  machine.write(join(machine.home, 'code/off/.claude/settings.json'), { disableAllHooks: true });
  expect((await scrape()).value('unrecorded_sessions')).toBe(1);
});

const REPOSITORY = { '.git/config': '[remote "origin"]\n\turl = git@example.com:acme/site.git\n' };

test.each([
  [
    'an environment',
    { PROJECT_ENVIRONMENTS: '[{"name":"work","patterns":["~/code/**"]}]' },
    REPOSITORY,
    'blog',
    'work',
  ],
  ['the remote', { PROJECT_NAME_SOURCE: 'git-remote' }, REPOSITORY, 'blog', 'acme/site'],
  ['a marker file', {}, { '.claude-mem-project': '' }, 'lib', 'blog'],
  [
    'the repository above a submodule',
    {},
    { 'lib/.git': 'gitdir: ../.git/modules/lib\n' },
    'lib',
    'blog/lib',
  ],
])('from 13.29.0 a project is named after %s', async (_case, settings, files, ...names) => {
  const found = [];
  for (const version of ['13.28.0', '13.29.0']) {
    const machine = await installOf(version, settings);
    for (const [name, text] of Object.entries(files))
      machine.write(join(machine.home, 'code/blog', name), text);
    machine.addTranscript('blog/lib', machine.now - HOUR);
    found.push(
      ...Object.keys((await machine.scrape()).by('project', 'first_missed_session_timestamp_seconds')),
    );
  }
  expect(found).toEqual(names);
});

test('where hooks do not start the worker, only sessions since its start can be missed', async () => {
  const machine = await installOf('13.29.0', { WORKER_AUTOSTART: 'false' });
  for (const minutes of [180, 120, 30]) machine.addTranscript('blog', machine.now - minutes * MINUTE);
  expect((await machine.scrape()).value('sessions_missed_in_a_row')).toBe(1);
  stopServer(machine.worker.server);
  expect((await machine.scrape()).value('sessions_missed_in_a_row')).toBe(0);
});
