import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, MINUTE, SECOND } from '../../exporter/base/time.js';
import { changedFiles, done, filesOf, refused } from '../support/fixer.js';
import { addClaudeSettings } from '../support/installs.js';
import { CURRENT } from '../support/machine.js';
import { eventually, scratchFile, startProcess } from '../support/scratch.js';
import { FAULTS, WATERMARKS, fixable, withFault } from './troubles.js';

const RESET = { step: 'reset-watermarks' };

const removePlugins = ({ claudeDir }) => fs.rmSync(join(claudeDir, 'plugins'), { recursive: true });

/** Each fresh snapshot asks the registry, which answers only after `during`. */
function onSnapshot({ registry }, during) {
  registry.handler = async (_request, response) => {
    await during();
    response.end(JSON.stringify(registry.routes['/claude-mem']));
  };
}

describe('the worker', () => {
  test('is stopped only once its queue is empty, with its own port and environment', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    addClaudeSettings(machine, { env: { HTTPS_PROXY: 'SECRET' } });
    const moved = join(machine.home, 'moved');
    fs.renameSync(machine.dataDir, moved);
    machine.extraFlags['data-dir'] = moved;
    machine.worker.routes['/api/stats'].database.path = join(moved, 'claude-mem.db');
    fixer.queue.queueDepth = 2;
    const { code, output } = await fixer.fix(RESET);
    expect([code, output, fixer.dropped]).toEqual([
      0,
      expect.stringMatching(/2 queued items.*1 queued item\..*last answers.*Stopped/s),
      0,
    ]);
    expect(output).not.toContain('SECRET');
    const environment = {
      HTTPS_PROXY: 'SECRET',
      CLAUDE_MEM_DATA_DIR: moved,
      CLAUDE_MEM_WORKER_PORT: `${machine.worker.port}`,
    };
    expect(fixer.calls).toMatchObject([{ words: ['POST', '/api/admin/shutdown', 'stop'] }, { environment }]);
  });

  test.each([
    ['no time where it has long been idle', HOUR, 0, 0],
    ['half a minute for an answer under way, where it has just stored a row', 59 * SECOND, 0, 30],
    ['that half minute also after a queued item', HOUR, 1, 35],
  ])('gets %s', async (_case, age, queued, seconds) => {
    const { machine, fixer } = await withFault('strandedRows');
    machine.addRows({ kind: 'prompt', project: 'shop', at: machine.now - age });
    fixer.queue.queueDepth = queued;
    let waited;
    fixer.onEvent = (event) => event.endsWith(' stop') && (waited = fixer.waited);
    expect([(await fixer.fix(RESET)).code, waited]).toEqual([0, seconds * SECOND]);
  });

  test.each([
    [0, 30],
    [14, 30],
    [15, 0],
  ])('that a hook started %i s ago gets %i s for that hook to hand over', async (uptime, seconds) => {
    const { machine, fixer } = await withFault('strandedRows');
    // Time passes between a snapshot and the worker's answer.
    machine.worker.server.on('request', () => machine.now++);
    let waited;
    fixer.onEvent = (event) => {
      machine.health.uptime = uptime + fixer.waited / SECOND;
      if (event.endsWith(' stop')) waited = fixer.waited;
    };
    expect([(await fixer.fix(RESET)).code, waited]).toEqual([0, seconds * SECOND]);
  });

  test('whose queue stands still is left running after four minutes', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.drains = false;
    fixer.queue.queueDepth = 2;
    expect([await fixer.fix(RESET), fixer.verbs]).toEqual([refused('still busy after 4 minutes'), '']);
  });

  test('is left running where Ctrl-C comes during the wait', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.queue.queueDepth = 2;
    fixer.onEvent = (event) => /Waiting for/.test(event) && fixer.interrupt();
    expect([await fixer.fix(RESET), fixer.verbs]).toEqual([refused('Interrupted'), '']);
  });

  test('is given time to exit, and to start', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.ignored = ['stop', 'start'];
    fixer.onEvent = (event) => {
      if (event !== 'pause' || fixer.waited < 36 * SECOND) return;
      return fixer.verbs === 'stop' ? fixer.stopWorker() : fixer.waited > MINUTE && fixer.startWorker();
    };
    expect([(await fixer.fix(RESET)).code, fixer.verbs]).toEqual([0, 'stop,start']);
  });

  test('is given its time while the queue shrinks, but not for ever', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.queue.queueDepth = 500;
    expect(await fixer.fix(RESET)).toEqual(refused('still busy after 15 minutes'));
  });

  test('that gives odd answers as it exits is waited for', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    const { routes } = machine.worker;
    fixer.ignored = ['stop'];
    fixer.onEvent = (event) => {
      if (event.endsWith(' stop')) machine.worker.routes = {};
      if (event !== 'pause') return;
      machine.worker.routes = routes;
      fixer.stopWorker();
    };
    expect([(await fixer.fix(RESET)).code, fixer.verbs]).toEqual([0, 'stop,start']);
  });

  test.each([
    [30, 0, /rows of backfill.*Stopped/s],
    [3000, 1, /Backfill has about .* left/],
  ])('with %i rows of a running backfill to go, exits %i', async (count, code, words) => {
    const { machine, fixer } = await withFault('doubledName');
    const ids = machine.addRows({
      kind: 'summary',
      project: 'shop',
      at: machine.now - DAY,
      count,
      isIndexed: false,
    });
    const backfill = () => machine.indexRows('summary', 'shop', ids.splice(0, 10), machine.now - 5 * SECOND);
    backfill();
    fixer.onEvent = (event) => event === 'pause' && backfill();
    expect(await fixer.fix({ step: 'adopt-rows' })).toEqual({ code, output: expect.stringMatching(words) });
    expect(fixer.verbs).toBe(ids.length === 0 ? 'stop,start' : '');
  });

  test.each([
    [
      'does not say what it has queued',
      (m) => delete m.worker.routes['/api/processing-status'],
      'still busy',
    ],
    [
      'serves another data dir',
      (m) => (m.worker.routes['/api/stats'].database.path = '/other.db'),
      'another data dir',
    ],
    ['is some other program', (m) => (m.worker.routes = {}), 'not a claude-mem worker'],
    ['could not be started again', FAULTS.pluginOff, 'enable-plugin first'],
    [
      'is of no known release',
      (m) => [removePlugins(m), delete m.health.version],
      'which release is installed',
    ],
    ['holds a deleted database', (m) => fs.rmSync(m.database), 'last copy open'],
  ])('is left running where it %s', async (_case, make, words) => {
    const { machine, fixer } = await withFault('uvLeftovers');
    make(machine);
    expect([await fixer.fix({ step: 'delete-uv-leftovers' }), fixer.verbs]).toEqual([refused(words), '']);
  });

  test('that is not ready has no database open to lose', async () => {
    const { machine, fixer } = await withFault('uvLeftovers');
    machine.health.initialized = false;
    fs.rmSync(machine.database);
    fixer.onEvent = (event) => event.endsWith(' start') && (machine.health.initialized = true);
    expect([(await fixer.fix({ step: 'delete-uv-leftovers' })).code, fixer.verbs]).toEqual([0, 'stop,start']);
  });

  test('that is not ready has no queue to wait for', async () => {
    const { machine, fixer } = await fixable();
    Object.assign(machine.health, { initialized: false, uptime: 900 });
    fixer.onEvent = (event) => event.endsWith('repair') && (machine.health.initialized = true);
    expect(await fixer.fix({ yes: true })).toEqual({
      code: 0,
      output: expect.stringContaining('running → ready'),
    });
    expect(fixer.calls[1].words.slice(-2)).toEqual([`claude-mem@${CURRENT}`, 'repair']);
  });

  test('that a hook starts between two actions is stopped again', async () => {
    const { fixer } = await withFault('bloatedDatabase');
    fixer.onEvent = (event) => /Deleted dead queue/.test(event) && fixer.startWorker();
    expect([await fixer.fix({ step: 'compact-database' }), fixer.verbs]).toEqual([
      done('Done'),
      'stop,stop,start',
    ]);
  });

  test('that a hook starts while the database is checked is stopped again', async () => {
    const { fixer } = await withFault('bloatedIndex');
    fixer.onEvent = (event) => /Stopped/.test(event) && fixer.verbs === 'stop' && fixer.startWorker();
    await fixer.fix({ step: 'rebuild-index' });
    expect(fixer.verbs).toBe('stop,stop,start');
  });

  /** A hook starts the next worker, with work queued, before the last was seen to be gone. */
  async function replacedAtOnce(times) {
    const { machine, fixer, has } = await withFault('strandedRows');
    // No process has such an id.
    machine.health.pid = 2 ** 30;
    fixer.onEvent = (event) => {
      if (!event.endsWith(' stop')) return;
      fixer.ignored = fixer.calls.length > times ? [] : ['stop'];
      fixer.dropped += fixer.queue.queueDepth;
      if (fixer.calls.length > times) return;
      machine.health.pid++;
      fixer.queue.queueDepth = 2;
    };
    return [await fixer.fix(RESET), fixer.verbs, fixer.dropped, has(WATERMARKS)];
  }

  test('that a hook replaces as it exits is waited for, and stopped again', async () => {
    expect(await replacedAtOnce(1)).toEqual([done('2 queued items'), 'stop,stop,start', 0, false]);
  });

  test('that is replaced after every stop is left running, with its watermarks', async () => {
    const refusal = refused('Something starts the worker again');
    expect(await replacedAtOnce(Infinity)).toEqual([refusal, 'stop,stop,stop', 0, true]);
  });

  test('is not started by a step that found it stopped', async () => {
    const { fixer } = await withFault('keywordGap');
    fixer.stopWorker();
    expect([(await fixer.fix({ yes: true })).code, fixer.verbs]).toEqual([0, '']);
  });

  test('is not started twice, where a hook came first', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.onEvent = (event) => /Deleted backfill/.test(event) && fixer.startWorker();
    expect([(await fixer.fix(RESET)).code, fixer.verbs]).toEqual([0, 'stop']);
  });

  test('is started as the release that ran, where the plugin has gone meanwhile', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    fixer.onEvent = (event) => event.endsWith(' stop') && removePlugins(machine);
    await fixer.fix(RESET);
    expect(fixer.calls.at(-1).words.slice(-2)).toEqual([`claude-mem@${CURRENT}`, 'start']);
  });

  test('whose start fails makes the step fail, with no second try', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.failing = ['start'];
    expect([await fixer.fix(RESET), fixer.verbs]).toEqual([refused('command failed'), 'stop,start']);
  });

  test('that does not come back makes the step fail', async () => {
    const { fixer } = await withFault('strandedRows');
    fixer.ignored = ['start'];
    expect(await fixer.fix(RESET)).toEqual(refused('did not start'));
  });

  test('is started again after Ctrl-C, which ends the step and the plan', async () => {
    const { machine, fixer } = await withFault('strandedRows');
    FAULTS.oldLog(machine);
    const before = filesOf(machine);
    fixer.onEvent = (event) => event.endsWith(' stop') && fixer.interrupt();
    expect(await fixer.fix({ yes: true })).toEqual(refused(/Started the worker.*Interrupted: 1 not done.$/s));
    expect(changedFiles(before, filesOf(machine))).toEqual(['.claude-mem/claude-mem-exporter.json']);
  });

  test('is in no restart loop for being restarted by six steps', async () => {
    const { machine, fixer } = await fixable();
    for (let round = 0; round < 6; round++, machine.now += MINUTE) {
      FAULTS.uvLeftovers(machine);
      fixer.onEvent = (event) => event.endsWith(' start') && (machine.health.uptime = 0);
      expect((await fixer.fix({ yes: true })).output).toContain('25 → 0');
      expect((await machine.check()).WorkerRestarting.verdict).not.toBe('failing');
    }
  });
});

describe('a process', () => {
  /** By default it ignores SIGTERM, as a frozen one does. */
  async function startDaemon(machine, script, onTerm = '') {
    const code = `process.on('SIGTERM', () => { ${onTerm} }); setInterval(() => {}, 1000); console.log('up')`;
    const started = startProcess(process.execPath, [scratchFile(script, code), '--daemon']);
    await eventually(() => expect(started.stdout).toContain('up'));
    machine.write(join(machine.dataDir, 'worker.pid'), { pid: started.child.pid, port: machine.worker.port });
    return started.child;
  }

  async function hung(duration, onTerm) {
    const { machine, fixer } = await withFault('strandedRows');
    const child = await startDaemon(machine, 'worker-service.cjs', onTerm);
    // The port is closed, and only the heartbeat tells, so that no request has to time out.
    fixer.stopWorker();
    machine.installPlugin('13.32.0', 'user', machine.now - DAY);
    machine.writeSettings({ CLAUDE_MEM_IDLE_EXIT_SEC: '600' });
    machine.write(join(machine.dataDir, 'worker-heartbeat.json'), {}, machine.now - HOUR);
    await machine.check();
    machine.now += duration;
    fixer.onEvent = (event) => /SIGKILL/.test(event) && new Promise((done) => child.once('exit', done));
    return { machine, fixer, child };
  }

  /** For two minutes, the port has taken requests and answered none. */
  async function holdingPort(script, prepare = () => undefined) {
    const { machine, fixer } = await fixable();
    const child = await startDaemon(machine, script);
    prepare(machine);
    machine.worker.handler = () => undefined;
    await machine.check();
    machine.now += 2 * MINUTE;
    return { fixer, child };
  }

  test('that hangs is ended by signal', async () => {
    const { fixer, child } = await hung(2 * MINUTE);
    const { output } = await fixer.fix(RESET);
    expect(output).toMatch(/SIGTERM.*SIGKILL.*Stopped.*Started/s);
    expect([child.signalCode, fixer.verbs]).toEqual(['SIGKILL', 'start']);
  });

  test('that heeds the first signal gets no second', async () => {
    const { fixer, child } = await hung(2 * MINUTE, 'process.exit(0)');
    fixer.onEvent = (event) => event === 'pause' && eventually(() => expect(child.exitCode).toBe(0));
    expect(await fixer.fix(RESET)).toEqual({ code: 0, output: expect.not.stringContaining('SIGKILL') });
  });

  test('that a hook starts in place of a hung one gets no signal', async () => {
    const { machine, fixer, child } = await hung(2 * MINUTE);
    const exit = (daemon) => daemon.kill('SIGINT') && once(daemon, 'exit');
    let next;
    fixer.onEvent = async (event) => {
      if (event.endsWith(' stop')) await exit(next);
      if (event !== 'pause' || next) return;
      await exit(child);
      next = await startDaemon(machine, 'worker-service.cjs');
      machine.health.pid = next.pid;
      await fixer.startWorker();
    };
    expect(await fixer.fix(RESET)).toEqual({ code: 0, output: expect.not.stringContaining('SIGKILL') });
    expect([next.signalCode, fixer.verbs]).toEqual(['SIGINT', 'stop,start']);
  });

  test('whose id another program has taken since the first signal gets no second', async () => {
    const { fixer, child } = await hung(2 * MINUTE, "process.title = 'editor'; console.log('renamed')");
    const renamed = once(child.stdout, 'data');
    fixer.onEvent = (event) => event === 'pause' && renamed;
    expect([await fixer.fix(RESET), child.signalCode]).toEqual([refused('did not stop'), null]);
  });

  test('whose id is taken only just before the second signal gets none either', async () => {
    const onSecond = "if (process.wasTold) { process.title = 'editor' }";
    const { fixer, child } = await hung(
      2 * MINUTE,
      `${onSecond} process.wasTold = true; console.log('told')`,
    );
    const told = once(child.stdout, 'data');
    fixer.onEvent = async (event) => {
      if (event !== 'pause' || fixer.waited !== 5 * SECOND) return;
      await told;
      child.kill('SIGTERM');
      await once(child.stdout, 'data');
    };
    expect([await fixer.fix(RESET), child.signalCode]).toEqual([refused('did not stop'), null]);
  });

  test('that hung, and answers again, keeps its queue', async () => {
    const { machine, fixer } = await hung(2 * MINUTE);
    fixer.queue.queueDepth = 2;
    let snapshots = 0;
    // The third is that of the wait, after the verdict.
    onSnapshot(machine, () => ++snapshots === 3 && fixer.startWorker());
    const { output } = await fixer.fix(RESET);
    expect([output, fixer.dropped]).toEqual([expect.stringContaining('2 queued items'), 0]);
  });

  test('that hangs is left where no release is known to start another', async () => {
    const { fixer, child } = await holdingPort('worker-service.cjs', removePlugins);
    expect(await fixer.fix({ step: 'restart-worker' })).toEqual(refused('which release is installed'));
    expect(child.signalCode).toBe(null);
  });

  test('that has been silent only for a moment gets no signal', async () => {
    const { fixer, child } = await hung(0);
    expect([await fixer.fix(RESET), child.signalCode]).toEqual([refused('still busy'), null]);
  });

  test("that holds a hung worker's port, and is not claude-mem's, gets no signal", async () => {
    const { fixer, child } = await holdingPort('editor.cjs');
    expect(await fixer.fix({ step: 'restart-worker' })).toEqual(refused('End what holds its port'));
    expect(child.signalCode).toBe(null);
  });

  test('that has freed its port and lives on is not yet stopped', async () => {
    const { machine, fixer, has } = await withFault('strandedRows');
    const child = await startDaemon(machine, 'renamed.cjs');
    machine.health.pid = child.pid;
    fixer.onEvent = (event) => event.endsWith(' stop') && fs.rmSync(join(machine.dataDir, 'worker.pid'));
    expect(await fixer.fix(RESET)).toEqual(refused('did not stop'));
    expect([has(WATERMARKS), child.signalCode]).toEqual([true, null]);
  });
});
