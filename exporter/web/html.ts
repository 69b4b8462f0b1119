import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../base/package.js';

export const escapeHtml = (text: string): string =>
  text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** Text that is markup already. */
export class Html {
  constructor(readonly text: string) {}
}

type Part = Html | string | number | false | undefined | Part[];

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join('');
  if (part instanceof Html) return part.text;
  return part === false || part === undefined ? '' : escapeHtml(String(part));
}

/** Escapes whatever is put into it, so that users' text stays text. */
export const markup = (strings: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(strings.map((text, place) => text + render(parts[place])).join(''));

/** Read for each page: a failure now must not be remembered. */
export const asset = (name: string): string =>
  readFileSync(join(PACKAGE_ROOT, 'exporter', 'web', 'assets', name), 'utf8');

/** One file that asks for nothing else, and may not. */
export const page = (title: string, body: Html): string =>
  markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="content-security-policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>
${new Html(asset('page.css'))}</style>
${body}
</html>
`.text;
