import fs from 'node:fs';
import { join } from 'node:path';
import { scratchFolder, startServer } from '../support/scratch.js';
import { ZOD_VERSION, marketplaceOf, tarballOf } from './tools.js';

/** Where claude-mem comes from: an npm registry on loopback, and a repository in place of GitHub's. */
export class Upstream {
  repository = join(scratchFolder(), 'claude-mem.git');
  #packages = {
    zod: { [ZOD_VERSION]: {} },
    'claude-mem': {},
  };

  static async start() {
    const upstream = new Upstream();
    upstream.registry = (await startServer((request, response) => upstream.#answer(request, response))).url;
    return upstream;
  }

  /** Makes a release the latest in both places. */
  publish(version) {
    this.#packages['claude-mem'][version] = { bin: { 'claude-mem': 'dist/npx-cli/index.js' } };
    fs.rmSync(this.repository, { force: true });
    fs.symlinkSync(marketplaceOf(version), this.repository);
  }

  #answer(request, response) {
    const [, name, wanted] = request.url.split('/');
    const releases = this.#packages[name];
    if (!releases) return response.writeHead(404).end('{}');
    if (wanted) return fs.createReadStream(tarballOf(name, wanted.replace('.tgz', ''))).pipe(response);
    const versions = Object.entries(releases).map(([version, fields]) => [
      version,
      { name, version, ...fields, dist: { tarball: `${this.registry}/${name}/${version}.tgz` } },
    ]);
    response.setHeader('content-type', 'application/json').end(
      JSON.stringify({
        name,
        'dist-tags': { latest: versions.at(-1)[0] },
        versions: Object.fromEntries(versions),
      }),
    );
  }
}
