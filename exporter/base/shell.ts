export const shellWord = (word: string): string =>
  /^(~\/)?[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export const expandHome = (path: string, home: string): string => path.replace(/^~(?=$|[/\\])/, () => home);
