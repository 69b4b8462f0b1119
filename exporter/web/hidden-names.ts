import { escapeHtml } from './html.js';

const HIDDEN = '(hidden)';
/** Claude Code names a project's folder after its path. The observer's own is no project. */
const PROJECT_FOLDER = /(?<=[/\\]projects[/\\])(?![\w-]*observer-sessions\b)[\w-]+/g;
const TEXT_OR_MARKUP = /<(script|style)\b.*?<\/\1>|<[^>]*>|([^<]+)/gs;

/** Labels hide the projects' names, but a path or an error can hold one too. This clears a text of them. */
export function nameHider(names: string[] | undefined): (text: string) => string {
  if (!names) return (text) => text;
  const folders = [...new Set(names.flatMap((name) => name.split('/')))].filter(Boolean);
  const patterns = folders
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'));
  const inPath = new RegExp(`(?<=[/\\\\])(?:${patterns.join('|') || '(?!)'})(?![\\w-])`, 'g');
  return (text) => text.replace(PROJECT_FOLDER, HIDDEN).replace(inPath, HIDDEN);
}

export function withNamesHidden(html: string, names: string[]): string {
  const hide = nameHider(names.map(escapeHtml));
  return html.replace(TEXT_OR_MARKUP, (markup, _tag, text?: string) => (text ? hide(text) : markup));
}
