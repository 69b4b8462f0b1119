import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { textReport } from '../../exporter/commands/check-report.js';
import { DAY, HOUR, MINUTE } from '../../exporter/base/time.js';
import { asWords, runCli } from '../support/cli.js';
import { Machine } from '../support/machine.js';
import { stopServer } from '../support/scratch.js';

const runCheck = (machine, ...words) =>
  runCli(['check', ...asWords(machine.flags), ...words], { HOME: machine.home });
const addBacklog = (machine) =>
  machine.addRows({ kind: 'summary', project: 'shop', at: 1, count: 50, isIndexed: false });

describe('exit codes', () => {
  test('0 on a healthy install, with the worker stopped too, and no colour in a pipe', async () => {
    const machine = await Machine.healthy();
    stopServer(machine.worker.server);
    const { code, stdout, stderr } = await runCheck(machine);
    expect([code, stderr]).toEqual([0, '']);
    expect(stdout.split('\n').slice(0, 2)).toEqual(['ok       scope', 'ok       index']);
  });

  test('3 offline, where only the lag is unknown', async () => {
    const machine = await Machine.healthy();
    stopServer(machine.registry.server);
    const { code, stdout } = await runCheck(machine, '--json');
    const unknown = JSON.parse(stdout).checks.filter(({ status }) => status === 'unknown');
    expect([code, unknown.map(({ alert }) => alert)]).toEqual([
      3,
      ['ClaudeMemVersionBehind', 'ClaudeMemCollectorFailing'],
    ]);
    expect(unknown[0].findings[0].text).toContain('cannot reach the registry');
    expect((await runCheck(machine, '--no-collector.registry')).code).toBe(0);
  });

  test('1 for a failure, even beside an unknown; 0 again once that alert is switched off', async () => {
    const machine = await Machine.healthy();
    machine.write(join(machine.claudeDir, 'settings.json'), {});
    machine.write(join(machine.home, 'config.yml'), 'alerts: { ClaudeMemNotEnabledGlobally: false }');
    expect((await runCheck(machine, '--config.file', join(machine.home, 'config.yml'))).code).toBe(0);
    stopServer(machine.registry.server);
    expect((await runCheck(machine)).code).toBe(1);
  });

  test('3 with no install, where nothing about the store is ok', async () => {
    const { code, stdout } = await runCheck(await Machine.empty());
    expect([code, stdout.match(/claude-mem.db does not exist/g).length]).toEqual([3, 1]);
    for (const failure of ['index', 'routing', 'backfill', 'disk', 'capture'])
      expect(stdout).toContain(`UNKNOWN  ${failure}`);
  });
});

describe('a backlog', () => {
  const verdict = async (machine, wait) => {
    const { status, findings } = (await machine.check({}, wait)).BackfillStalled;
    return [status, findings[0]?.settledBy];
  };

  test('is settled by a second look at first, and by the record a week later', async () => {
    const machine = await Machine.healthy();
    addBacklog(machine);
    expect(await verdict(machine)).toEqual(['failing', 'second_look']);
    machine.now += 7 * DAY;
    expect(await verdict(machine)).toEqual(['failing', 'record']);
  });

  test('that shrinks during the wait is ok', async () => {
    const machine = await Machine.healthy();
    const ids = addBacklog(machine);
    machine.worker.server.on(
      'request',
      ({ url }) => url === '/api/health' && machine.indexRows('summary', 'shop', [ids.shift()]),
    );
    expect(await verdict(machine, 5000)).toEqual(['ok', 'second_look']);
  });

  test('that shrank since a recent run is ok, but not for ever', async () => {
    const machine = await Machine.healthy();
    const ids = addBacklog(machine);
    await machine.check();
    machine.indexRows('summary', 'shop', ids.slice(0, 5));
    machine.now += 5 * MINUTE;
    expect(await verdict(machine)).toEqual(['ok', 'record']);
    machine.now += 3 * HOUR;
    expect(await verdict(machine)).toEqual(['failing', 'record']);
  });

  test('that was gone in between starts afresh', async () => {
    const machine = await Machine.healthy();
    const ids = addBacklog(machine);
    await machine.check();
    machine.indexRows('summary', 'shop', ids);
    await machine.check();
    addBacklog(machine);
    machine.now += DAY;
    expect(await verdict(machine)).toEqual(['failing', 'second_look']);
  });
});

describe('the record', () => {
  test("is kept in the user's state folder, for the user alone", async () => {
    const machine = await Machine.healthy();
    machine.environment.XDG_STATE_HOME = join(machine.home, 'state');
    await machine.check();
    const folder = join(machine.home, 'state/claude-mem-exporter');
    expect(fs.readdirSync(folder).map((name) => fs.statSync(join(folder, name)).mode & 0o777)).toEqual([
      0o600,
    ]);
  });

  test('of format 1 opens whole', async () => {
    const machine = await Machine.healthy();
    const file = join(machine.home, 'record.json');
    fs.copyFileSync(join(import.meta.dirname, '../fixtures/release-0.1.0/record.json'), file);
    const before = JSON.parse(fs.readFileSync(file, 'utf8'));
    machine.now = before.values[0].spans[0].until + 7 * DAY;
    addBacklog(machine);
    const { findings } = (await machine.check({ 'check.record-file': file })).BackfillStalled;
    expect(findings).toMatchObject([{ settledBy: 'record', evidence: 'unchanged since the run 7 days ago' }]);
    expect(JSON.parse(fs.readFileSync(file, 'utf8')).values.map(({ key }) => key)).toEqual(
      expect.arrayContaining(before.values.map(({ key }) => key)),
    );
  });

  test.each(['{"version": 2, "more": true}', '{"version": 1, "val'])(
    '%s is left alone with a warning',
    async (content) => {
      const machine = await Machine.healthy();
      const file = join(machine.home, 'record.json');
      machine.write(file, content);
      expect((await machine.check({ 'check.record-file': file })).IndexEmpty.status).toBe('ok');
      expect([fs.readFileSync(file, 'utf8'), machine.logged]).toMatchObject([
        content,
        [{ level: 'warn', cause: expect.stringContaining(file) }],
      ]);
    },
  );
});

test("a project's name cannot move the cursor or forge a line", async () => {
  const machine = await Machine.healthy();
  for (const isIndexed of [false, true])
    machine.addRows({
      kind: 'observation',
      project: 'a\u001B[2J\nok       disk',
      at: 1,
      count: 10,
      isIndexed,
    });
  expect(textReport(Object.values(await machine.check()), false)).toContain(
    String.raw`in a\u001b[2J\nok       disk are stranded`,
  );
});

test('a second look that cannot see the queue is no improvement', async () => {
  const machine = await Machine.healthy();
  machine.now += 2 * HOUR;
  machine.worker.routes['/api/processing-status'].queueDepth = 40;
  machine.worker.server.on(
    'request',
    ({ url }) => url.endsWith('status') && delete machine.worker.routes[url],
  );
  expect((await machine.check()).QueueStuck.status).toBe('unknown');
});

test('a worker that has just started is not called free of a restart loop', async () => {
  const machine = await Machine.healthy();
  machine.health.uptime = 1;
  expect((await machine.check()).WorkerRestarting.status).toBe('not_applicable');
});
