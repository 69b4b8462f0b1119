import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadConfig } from '../../exporter/commands/config/config.js';
import { PACKAGE_ROOT } from '../../exporter/base/package.js';
import { program } from '../support/programs.js';

const [LINUX, DESKTOP, DEMO] = [
  'docker-compose.yml',
  'deploy/compose.desktop.yml',
  'deploy/compose.demo.yml',
];

function services(file, environment) {
  const compose = program(
    'docker-compose',
    'micromamba create -p .tools/conda -c conda-forge docker-compose',
  );
  const options = { cwd: PACKAGE_ROOT, env: { HOME: '/home/me', ...environment } };
  return JSON.parse(
    execFileSync(compose, ['--env-file', '/dev/null', '-f', file, 'config', '--format', 'json'], options),
  ).services;
}

const mountAt = (service, target) => service.volumes.find((volume) => volume.target === target);

describe.each([LINUX, DESKTOP, DEMO])('%s', (file) => {
  test('has pinned images, health checks, named volumes and 90 days of retention', () => {
    const all = services(file);
    expect(Object.keys(all)).toEqual([
      'alertmanager',
      ...(file === DESKTOP ? [] : ['exporter']),
      'grafana',
      'prometheus',
    ]);
    expect(Object.values(all).filter(({ healthcheck }) => !healthcheck.test)).toEqual([]);
    expect(all.prometheus.command).toContain('--storage.tsdb.retention.time=90d');
    for (const { image, volumes } of [all.prometheus, all.alertmanager, all.grafana]) {
      expect(image).toMatch(/:v?\d+\.\d+\.\d+$/);
      expect(volumes.filter(({ type }) => type === 'volume')).toHaveLength(1);
      expect(
        volumes.filter(
          ({ type, source, read_only }) =>
            type === 'bind' && !(read_only && fs.statSync(source).isDirectory()),
        ),
      ).toEqual([]);
    }
  });

  test('opens on the overview, and has no account', () => {
    const { grafana } = services(file);
    const home = grafana.environment.GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH.replace(
      '/etc/claude-mem/dashboards',
      mountAt(grafana, '/etc/claude-mem/dashboards').source,
    );
    expect(JSON.parse(fs.readFileSync(home)).uid).toBe('claude-mem-overview');
    expect(grafana.environment).toMatchObject({
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true',
      GF_AUTH_ANONYMOUS_ORG_ROLE: 'Viewer',
    });
  });
});

test('on Linux everything listens on loopback, and the exporter reads its folders as their owner', () => {
  const { exporter, prometheus, alertmanager, grafana } = services(LINUX, {
    CLAUDE_MEM_UID: '1234',
    CLAUDE_CONFIG_DIR: '/srv/claude',
  });
  const config = loadConfig({}, exporter.environment);
  expect([config.web.listenAddress.host, grafana.environment.GF_SERVER_HTTP_ADDR]).toEqual([
    '127.0.0.1',
    '127.0.0.1',
  ]);
  expect(prometheus.command).toContain('--web.listen-address=127.0.0.1:9090');
  expect(alertmanager.command).toEqual(
    expect.arrayContaining(['--web.listen-address=127.0.0.1:9093', '--cluster.listen-address=']),
  );
  expect(config.collectors.map(({ name }) => name)).not.toContain('process');
  expect(exporter).toMatchObject({
    user: '1234:1000',
    network_mode: 'host',
    volumes: ['/home/me/.claude-mem', '/srv/claude'].map((path) => ({
      source: path,
      target: path,
      read_only: true,
    })),
  });
  expect(exporter.volumes.filter(({ bind }) => bind.create_host_path)).toEqual([]);
});

test.each([
  [DESKTOP, 'docker-host', [3000, 9090, 9093]],
  [DEMO, 'loopback', [3000, 9090, 9093, 19_777]],
])('%s publishes on loopback only, and scrapes %s', (file, targets, ports) => {
  const { prometheus, ...others } = services(file);
  expect(prometheus.ports).toMatchObject(ports.map((target) => ({ target, host_ip: '127.0.0.1' })));
  expect(mountAt(prometheus, '/etc/claude-mem/targets').source).toBe(
    join(PACKAGE_ROOT, 'deploy/targets', targets),
  );
  expect(new Set(Object.values(others).map((service) => service.network_mode))).toEqual(
    new Set(['service:prometheus']),
  );
  expect(others.exporter?.volumes).toBeUndefined();
});
