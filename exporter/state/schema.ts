// Format 2 of the record: all that the exporter remembers of one data dir. Times are epoch milliseconds.
import { z } from 'zod';
import { FORMAT } from './file.cjs';

const time = z.number();
const span = z.object({ from: time, until: time });
const list = <T extends z.ZodType>(item: T) => z.array(item).default(() => []);

/** A fault that has held since one scan, and was last seen at another. Progress begins it anew. */
const wait = z.object({
  name: z.string(),
  since: time,
  seenAt: time,
  /** What is left of a gap. Fewer is progress. */
  remaining: z.number().optional(),
  /** A time or a count of the source's own. A higher one is progress. */
  activity: z.number().optional(),
});

/** A state that forgives, once it has ended, what went wrong while it held. */
const episode = z.object({ holds: z.boolean(), endedAt: time }).default(() => ({ holds: false, endedAt: 0 }));

const tableSeen = z.object({
  lastId: z.number(),
  lastRowAt: time,
  rows: z.number(),
  seenAt: time,
  /** The last restore or accepted loss until then. A later one ends this evidence, whatever the clock said here. */
  settledAt: time.optional(),
});

const notable = z.object({
  alert: z.string(),
  failure: z.string(),
  severity: z.enum(['critical', 'warning', 'info']),
  status: z.enum(['failing', 'unknown', 'recovering']),
  /** For a fault that the hook may show: what is wrong, and since when. */
  line: z.string().optional(),
  /** When a run that watched its sources last found it so. */
  seenAt: time,
});

export const profileSchema = z.object({
  claudeDir: z.string(),
  verdict: z.object({ at: time, isAbsent: z.boolean(), alerts: z.array(notable) }).optional(),
  printed: z.string().optional(),
  shown: list(z.object({ alert: z.string(), firstAt: time, at: time, sessions: z.array(z.string()) })),
  /** By collector. */
  unreadable: list(wait),
  /** By alert and subject, for the faults that must last and that no file dates. */
  heldFaults: list(wait),
  hooksOff: episode,
  workerAbsent: episode,
  contextSize: z.object({ observations: z.number(), loweredAt: time }).optional(),
});

export const recordSchema = z.object({
  version: z.literal(FORMAT),
  lastScan: z.object({ at: time, sinceBoot: z.number() }).optional(),
  sleeps: list(span),
  /** The evidence of a loss: each table as it last was with no row lost. */
  tables: z
    .object({ observation: tableSeen, summary: tableSeen, prompt: tableSeen })
    .partial()
    .default(() => ({})),
  /** How many sessions there were then, and the last one's id. */
  sessions: z.object({ rows: z.number(), lastId: z.number() }).optional(),
  diskSizes: list(span.extend({ bytes: z.number() })),
  /** As its pid file gave them, and as its uptime did. */
  workerLaunches: list(time),
  workerStarts: list(time),
  workerHung: list(wait),
  queueStuck: list(wait),
  /** By the worker's reason. */
  droppedWork: list(wait),
  /** For a Chroma server, which dates nothing: by kind, by project, and how the whole gap has shrunk. */
  backlog: list(wait),
  stranded: list(wait),
  indexGap: z.object({ rows: z.number(), seenAt: time }).optional(),
  indexGapFalls: list(span.extend({ rows: z.number() })),
  /** What `--notify.url` has heard of each fault, or has yet to. */
  messages: list(
    z.object({
      alert: z.string(),
      state: z.enum(['unsent', 'sent', 'resolved']),
      /** When it was last seen failing, or was told as resolved. */
      at: time,
      isFlapping: z.boolean().optional(),
    }),
  ),
  delivery: z.object({ cause: z.string(), failedAt: time, tries: z.number() }).optional(),
  /** The secret of `--projects.names=hash`, where the user has set none. */
  salt: z.string().optional(),
  /** Where a damaged record was put, until a report has said so. */
  setAsideAs: z.string().optional(),
  profiles: list(profileSchema),
});

export type RecordData = z.infer<typeof recordSchema>;
export type Profile = z.infer<typeof profileSchema>;
export type Wait = z.infer<typeof wait>;
export type Span = z.infer<typeof span>;
export type TableSeen = z.infer<typeof tableSeen>;
export type Notable = z.infer<typeof notable>;
