// Loaded before an exporter. On SIGUSR2 its clock runs ahead by the milliseconds in the file `ahead` of its home.
const { readFileSync } = process.getBuiltinModule('node:fs');
const { now } = Date;
let ahead = 0;
Date.now = () => now() + ahead;
process.on('SIGUSR2', () => (ahead = Number(readFileSync(`${process.env.HOME}/ahead`, 'utf8'))));
