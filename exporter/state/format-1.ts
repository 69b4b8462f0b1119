// Reads the record of releases 0.1 to 0.3, which kept lists of spans under string keys.
import { z } from 'zod';
import { SECOND } from '../base/time.js';
import { FORMAT } from './file.cjs';
import { type RecordData, recordSchema } from './schema.js';

const names = z.array(z.string());
const span = z.object({ from: z.number(), until: z.number(), value: z.number() });
const lastVerdict = z.object({ at: z.number(), failing: names, unknown: names, recovering: names });
const format1 = z.object({
  version: z.literal(1),
  values: z.array(z.object({ key: z.string(), spans: z.array(span) })),
  printed: z.string().optional(),
  notified: z.object({ sent: names, unsent: names }).optional(),
  verdict: lastVerdict
    .extend({ isAbsent: z.boolean().default(false) })
    .optional()
    .catch(undefined),
});

/** Its verdict goes to the profile that opens it. Undefined for other content. */
export function fromFormat1(json: unknown, claudeDir: string): RecordData | undefined {
  const old = format1.safeParse(json).data;
  if (!old) return undefined;
  const spansOf = (wanted: string) => old.values.find(({ key }) => key === wanted)?.spans ?? [];
  const under = (prefix: string, progress: (value: number) => object = () => ({})) =>
    old.values.flatMap(({ key, spans: [one] }) =>
      one && key.startsWith(prefix)
        ? { name: key.slice(prefix.length), since: one.from, seenAt: one.until, ...progress(one.value) }
        : [],
    );
  const remaining = (value: number) => ({ remaining: value });
  const activeAt = (negatedSeconds: number) => ({ activity: Math.round(-negatedSeconds * SECOND) });
  const episode = (key: string) => ({
    holds: spansOf(key).length > 0,
    endedAt: spansOf(`${key} ended`)[0]?.until ?? 0,
  });
  const table = (kind: string) => {
    const [last, count] = spansOf(`stored ${kind}`);
    return (
      last && count && { lastId: last.value, lastRowAt: last.from, rows: count.value, seenAt: count.from }
    );
  };
  const { verdict, notified } = old;
  const [[look], [size], [gap]] = [spansOf('look'), spansOf('context_observations'), spansOf('index_gap')];
  const [at, loweredAt] = [look?.until ?? 0, spansOf('context_observations falls').at(-1)?.until ?? 0];
  // It named failures, and not their alerts.
  const unnamed = { alert: '', severity: 'warning', seenAt: verdict?.at };
  const alerts = (['failing', 'unknown', 'recovering'] as const).flatMap((status) =>
    verdict?.[status].map((failure) => ({ ...unnamed, failure, status })),
  );
  const profile = {
    claudeDir,
    printed: old.printed,
    verdict: verdict && { ...verdict, alerts },
    shown: under('shown ').map(({ name, since, seenAt }) => ({
      alert: `ClaudeMem${name}`,
      firstAt: since,
      at: seenAt,
      sessions: [],
    })),
    heldFaults: under('').filter(({ name }) => /^ClaudeMem(ProcessLeak|SearchProbeFailing) /.test(name)),
    hooksOff: episode('hooks_off'),
    workerAbsent: episode('worker_absent'),
    contextSize: size && { observations: size.value, loweredAt },
  };
  return recordSchema.safeParse({
    version: FORMAT,
    lastScan: look && { at, sinceBoot: look.value },
    sleeps: spansOf('asleep'),
    tables: { observation: table('observation'), summary: table('summary'), prompt: table('prompt') },
    diskSizes: spansOf('disk_bytes').map((one) => ({ ...one, bytes: one.value })),
    workerLaunches: spansOf('worker_launch').map(({ value }) => value * SECOND),
    workerStarts: spansOf('worker_start').map(({ value }) => value * SECOND),
    workerHung: under('worker_hung', activeAt),
    queueStuck: under('ClaudeMemQueueStuck ', activeAt),
    indexGap: gap && { rows: gap.value, seenAt: gap.until },
    indexGapFalls: spansOf('index_gap falls').map((one) => ({ ...one, rows: one.value })),
    droppedWork: under('dropped ', (negated) => ({ activity: -negated })),
    backlog: under('ClaudeMemBackfillStalled ', remaining),
    stranded: under('ClaudeMemRowsStranded ', remaining),
    messages: (['sent', 'unsent'] as const).flatMap((state) =>
      (notified?.[state] ?? []).map((name) => ({ alert: `ClaudeMem${name}`, state, at })),
    ),
    profiles: [profile],
  }).data;
}
