/** PowerShell also takes the typographic single quotes for quotes. */
export const powerShellText = (text: string): string => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;

/** Unquoted, PowerShell splits a word such as `-a.b` at its dot, and takes a leading `@` for its own. */
export const powerShellWord = (word: string): string =>
  /^(--[\w-]+|[\w./\\][\w./\\:@+-]*)$/.test(word) ? word : powerShellText(word);

export const posixWord = (word: string): string =>
  /^(?!=)(~\/)?[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A word of a command that is printed for the user to paste: on Windows, into PowerShell. */
export const shellWord = process.platform === 'win32' ? powerShellWord : posixWord;

/** PowerShell takes a quoted program for mere text, unless `&` leads it. */
export function shellLine(words: string[]): string {
  const line = words.map(shellWord).join(' ');
  return shellWord === powerShellWord && line.startsWith("'") ? `& ${line}` : line;
}

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=$|[/\\])/, () => home);
