// Unpacks Debian's packages into a folder, which takes no root and installs nothing.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

const KEYRING = '/usr/share/keyrings/debian-archive-keyring.gpg';

/** An apt with lists, a cache and, if `sources` is given, sources of its own, all in `cwd`. */
function privateApt(cwd, sources) {
  const options = [`Dir::State::Lists=${cwd}/lists`, `Dir::Cache=${cwd}`];
  fs.mkdirSync(join(cwd, 'lists/partial'), { recursive: true });
  if (sources) {
    fs.writeFileSync(join(cwd, 'sources.list'), sources);
    options.push(`Dir::Etc::SourceList=${cwd}/sources.list`, 'Dir::Etc::SourceParts=-');
  }
  return (...words) =>
    execFileSync('apt-get', ['-qq', ...options.flatMap((option) => ['-o', option]), ...words], {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
    });
}

/** The mirror that this machine takes Debian from also serves the other suites. */
function sourcesOf(suite, cwd) {
  const apt = privateApt(join(cwd, 'own-sources'));
  apt('update');
  const [mirror] = apt('indextargets', '--format', '$(REPO_URI)', 'Label: Debian').split('\n');
  if (!mirror) throw new Error("None of apt's sources is Debian's archive.");
  return `deb [signed-by=${KEYRING}] ${mirror} ${suite} main\n`;
}

/** Debian's build has the path of its templates compiled in. This copy gets a relative one of the same length. */
function relocateAlertmanager(folder) {
  const path = join(folder, 'usr/bin/prometheus-alertmanager');
  if (!fs.existsSync(path)) return;
  const binary = fs.readFileSync(path, 'latin1');
  fs.writeFileSync(
    path,
    binary.replaceAll('/usr/share/prometheus/alertmanager', 'usr//share/prometheus/alertmanager'),
    'latin1',
  );
}

/** Without `suite`, the packages come from the machine's own release. apt checks their signatures. */
export function unpackDebianPackages(packages, folder, suite) {
  const cwd = `${folder}-download`;
  fs.rmSync(cwd, { recursive: true, force: true });
  const apt = privateApt(cwd, suite && sourcesOf(suite, cwd));
  apt('update');
  apt('download', ...packages);
  try {
    apt('download', 'promtool');
  } catch {
    // Older releases ship it inside the prometheus package.
  }
  for (const file of fs.readdirSync(cwd).filter((name) => name.endsWith('.deb')))
    execFileSync('dpkg-deb', ['-x', file, folder], { cwd });
  relocateAlertmanager(folder);
  fs.rmSync(cwd, { recursive: true });
}
