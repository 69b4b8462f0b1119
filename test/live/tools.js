import fs from 'node:fs';
import { join } from 'node:path';

export const TOOLS = join(import.meta.dirname, '../../.tools/live');
export const BUN = join(TOOLS, 'node_modules/@oven/bun-linux-x64/bin/bun');
export const CHROMA_ADDON = join(TOOLS, 'node_modules/chromadb-js-bindings-linux-x64-gnu');
export const NEWER_GLIBC = join(TOOLS, 'glibc');
export const ZOD_VERSION = '4.4.3';
export const CLAUDE_CODE_VERSION = '2.1.358';
export const CLAUDE_CODE_FOLDER = join(TOOLS, `claude-code-${CLAUDE_CODE_VERSION}`);
export const CLAUDE = join(CLAUDE_CODE_FOLDER, 'node_modules/@anthropic-ai/claude-code-linux-x64/claude');

/** The claude-mem releases that are run. The first indexes no observation. */
export const RELEASES = ['13.9.3', '13.15.0', '13.25.3'];

export const tarballOf = (name, version) => join(TOOLS, 'tarballs', `${name}-${version}.tgz`);
export const marketplaceOf = (version) => join(TOOLS, 'marketplaces', version);

/** The command that runs a real Chroma server. */
export function chromaCommand(folder, port) {
  const words = ['chroma', 'run', '--path', folder, '--host', '127.0.0.1', '--port', String(port)];
  const node = [
    process.execPath,
    '-e',
    'require(process.argv[1]).cli(process.argv.slice(2))',
    CHROMA_ADDON,
    ...words,
  ];
  if (!fs.existsSync(NEWER_GLIBC)) return node;
  const libraries = join(NEWER_GLIBC, 'x86_64-conda-linux-gnu/sysroot/lib64');
  return [
    join(libraries, 'ld-linux-x86-64.so.2'),
    '--library-path',
    `${libraries}:/usr/lib/x86_64-linux-gnu`,
    ...node,
  ];
}

export async function callChroma(port, path, body) {
  const response = await fetch(
    `http://127.0.0.1:${port}/api/v2${path}`,
    body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) },
  );
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  return JSON.parse(text);
}

/** Calls the collection routes of Chroma's v2 API. */
export const chromaClient =
  (port, tenant = 'default_tenant', database = 'default_database') =>
  (path, body) =>
    callChroma(port, `/tenants/${tenant}/databases/${database}/collections${path}`, body);
